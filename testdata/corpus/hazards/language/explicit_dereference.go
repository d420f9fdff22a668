// Dereferences, method values and addresses must keep their meaning and types when they are written again.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

type tally struct{ n int }

func (t *tally) next() int { t.n++; return t.n }

type vector []float64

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
	pointers(bufio.NewScanner(strings.NewReader(text)))
}
