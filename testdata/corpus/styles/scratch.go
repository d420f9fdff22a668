// Memory that is declared outside a loop and reset in every turn, and memory that only looks so.
//
//oracle:input points arg
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"os"
	"sort"
	"strconv"
	"strings"
)

func open() *bufio.Scanner {
	f, _ := os.Open(os.Args[1])
	return bufio.NewScanner(f)
}

func number(s string) float64 {
	x, _ := strconv.ParseFloat(s, 64)
	return x
}

func appended(counts map[string]int) {
	var xs []float64
	key := make([]byte, 0, 8)
	for in := open(); in.Scan(); { // want keyed
		xs = xs[:0]
		for _, cell := range strings.Split(in.Text(), ",") {
			xs = append(xs, number(cell))
		}
		sort.Float64s(xs)
		key = strconv.AppendInt(append(key[:0], 'm'), int64(xs[len(xs)/2]), 10)
		counts[string(key)]++
	}
}

func built(counts map[string]int) {
	var name strings.Builder
	text := new(bytes.Buffer)
	h := fnv.New32a()
	seen := map[byte]bool{}
	for in := open(); in.Scan(); { // want keyed
		text.Reset()
		fmt.Fprintf(text, "<%s>", in.Text())
		h.Reset()
		h.Write(text.Bytes())
		clear(seen)
		for i := range len(in.Text()) {
			seen[in.Text()[i]] = true
		}
		name.Reset()
		name.WriteString(strconv.Itoa(len(seen)))
		name.WriteByte('a' + byte(h.Sum32()%5))
		counts[name.String()]++
	}
}

func overwritten(counts map[string]int) {
	var point struct{ X []float64 }
	ends := make([]float64, 2)
	for in := open(); in.Scan(); { // want keyed
		point = struct{ X []float64 }{}
		if json.Unmarshal([]byte(`{"x":[`+in.Text()+"]}"), &point) != nil || len(point.X) < 2 {
			continue
		}
		for i := range ends {
			ends[i] = point.X[i]
		}
		sort.Float64s(ends)
		counts[fmt.Sprintf("%.0f", ends[1])]++
	}
}

func lookalikes(counts map[string]int) {
	var kept [][]byte
	buf := make([]byte, 0, 400)
	for in := open(); in.Scan(); { // want ordered
		buf = append(buf[:0], strings.ToUpper(in.Text()+"...")...)
		kept = append(kept, buf)
	}
	for _, b := range kept { // want keyed
		counts[string(b[:3])]++
	}

	var last strings.Builder
	for in := open(); in.Scan(); { // want ordered
		last.Reset()
		last.WriteString(strings.ToUpper(in.Text()))
		counts[strconv.Itoa(last.Len())]++
	}
	counts[last.String()]++

	stale := make([]byte, 400)
	for in := open(); in.Scan(); { // want ordered
		stale = append(stale[:0], strings.ToUpper(in.Text())...)
		counts[string(stale[:137][136:])]++
	}

	fork := make([]byte, 0, 400)
	for in := open(); in.Scan(); { // want ordered
		fork = append(fork[:0], strings.Repeat(in.Text()+"..", 20)[:32]...)
		a, b := append(fork, 'a'), append(fork, 'b')
		counts[string(a[32:])+string(b[32:])]++
	}

	rest := []byte("0123456789")
	for in := open(); in.Scan(); { // want ordered
		rest = append(rest[:0], string(rest[1:])+strings.ToUpper(in.Text() + ".")[:1]...)
		counts[string(rest[:2])]++
	}

	some := make([]float64, 2)
	for in := open(); in.Scan(); { // want ordered
		cells := strings.Split(in.Text()+",", ",")
		for i := range some {
			if x := number(cells[i]); x > 0 {
				some[i] = x
			}
		}
		counts[fmt.Sprintf("%.0f", some[0]+some[1])]++
	}

	var late strings.Builder
	for in := open(); in.Scan(); { // want ordered
		if strings.HasPrefix(in.Text(), "-") {
			late.Reset()
		}
		late.WriteString(strings.ToUpper(in.Text()))
		counts[strconv.Itoa(late.Len()/100)]++
	}
}

func main() {
	for _, f := range []func(map[string]int){appended, built, overwritten, lookalikes} {
		counts := map[string]int{}
		f(counts)
		fmt.Println(counts)
	}
}
