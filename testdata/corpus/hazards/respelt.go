// Expressions that are easy to write out again with another meaning.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

type answer bool

func (a answer) String() string { return map[answer]string{true: "yes", false: "no"}[a] }

type tally struct{ n int }

func (t *tally) next() int { t.n++; return t.n }

type vector []float64

var calls int

func tenth(string) float64 { calls++; return 0.1 }
func one(string) uint8     { calls++; return 1 }

func chains(in *bufio.Scanner) {
	left, quotient, sum := 1000, 1<<62, 0.0
	for in.Scan() { // want ordered "ordered: .*left" "ordered: .*quotient" "ordered: .*sum"
		line := strings.ToUpper(in.Text())
		n, x := len(line), float64(strings.Count(line, "O"))
		left = left - n - 3
		quotient = quotient / 3 / 2
		quotient += n << 40
		sum = sum + x/7 + 0.1
	}
	fmt.Println(left, quotient, sum)
}

func selfAssignment(in *bufio.Scanner) {
	seen := map[int]int{}
	sizes := 0
	for in.Scan() { // want ordered "ordered: .*seen" "ordered: .*sizes"
		n := strings.Index(in.Text(), ";")
		seen[n] = seen[n]
		sizes += len(seen)
	}
	fmt.Println(sizes)
}

func constants(in *bufio.Scanner) {
	for in.Scan() { // want ordered+reduce "ordered: .*calls"
		line := in.Text()
		fmt.Println(tenth(line)*3, one(line)<<len(line))
		var both answer = len(line) > 10 && line[1] == 's'
		fmt.Println(both)
	}
}

func pointers(in *bufio.Scanner) {
	for in.Scan() { // want reduce
		t, cells := &tally{len(in.Text())}, &[3]int{len(in.Text())}
		var boxed any = tally{t.n}
		var v vector = []float64{float64(t.n)}
		p, q := &boxed, &v
		(*t).n++
		next := (*t).next
		fmt.Printf("%v %v %T %T %v\n", next(), (*cells)[1:], p, q, *q)
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	chains(bufio.NewScanner(strings.NewReader(text)))
	selfAssignment(bufio.NewScanner(strings.NewReader(text)))
	constants(bufio.NewScanner(strings.NewReader(text)))
	pointers(bufio.NewScanner(strings.NewReader(text)))
}
