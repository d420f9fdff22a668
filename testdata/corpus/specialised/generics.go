// Generic helpers and a generic type, each used at more than one type.
package main

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func Map[T, U any](xs []T, f func(T) U) []U {
	out := make([]U, len(xs))
	for i, x := range xs { // want reduce
		out[i] = f(x)
	}
	return out
}

func Filter[S ~[]T, T any](xs S, keep func(T) bool) (out S) {
	for _, x := range xs { // want reduce
		if keep(x) {
			out = append(out, x)
		}
	}
	return
}

type Tally[K comparable] struct{ counts map[K]int }

func (t *Tally[Key]) AddAll(lines []string, key func(string) Key) {
	for _, line := range lines { // want keyed
		t.counts[key(line)]++
	}
}

func digests[T fmt.Stringer](xs []T) []byte {
	var out []byte
	for _, x := range xs { // want reduce
		out = append(out, sha256.Sum256([]byte(x.String()))[0])
	}
	return out
}

func main() {
	var lines []string                                 // want "lines stays in chunks"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
		lines = append(lines, in.Text())
	}
	out := "."
	readings := Map(lines, func(line string) *reading {
		name, value, _ := strings.Cut(line, ";")
		t, _ := strconv.ParseFloat(value, 64)
		return &reading{name + out, t * 1.8}
	})
	warm := Filter(readings, func(r *reading) bool { return strings.Contains(fmt.Sprint(r.t), "3") })
	texts := Map[*reading, string](warm, (*reading).String)
	fmt.Println(len(texts), texts[:min(len(texts), 5)])
	fmt.Printf("%x\n", sha256.Sum256(digests(warm)))

	t := Tally[[2]int]{map[[2]int]int{}}
	t.AddAll(lines, func(line string) [2]int { return [2]int{len(strings.Fields(line)), len(strings.ToLower(line))} })
	fmt.Println(t)
}

type reading struct {
	name string
	t    float64
}

func (r *reading) String() string { return fmt.Sprintf("%s=%.2f", r.name, r.t) }
