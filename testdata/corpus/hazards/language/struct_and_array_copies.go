// Copies of structs and arrays, method values and tuple assignments each read their operands at one moment.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

type name string

type inner struct{ a, b int }

type middle struct {
	*inner
	tags [2]name
}

type outer struct {
	middle
	_ int
	time.Duration
}

type pair[K comparable, V any] struct {
	k K
	v V
}

func (i inner) sum() int { return i.a + i.b }

func (i *inner) grow(by ...int) { i.a += len(by) }

func (p pair[K, V]) show() string { return fmt.Sprint(p.k, p.v) }

func swap(line string) (a, b string) {
	a, b, _ = strings.Cut(line, ";")
	return b, a
}

func structures(in *bufio.Scanner) {
	for in.Scan() { // want reduce
		a, b := swap(in.Text())
		o := outer{middle: middle{&inner{len(a), len(b)}, [...]name{1: name(a)}}}
		before, grow, sum := o.sum, o.grow, inner.sum
		copied := o
		grow(1, 2)
		o.grow()
		copied.tags[0], o.tags[0], o.a, o.b = o.tags[1], name(b), o.b, o.a
		for i, tag := range o.tags {
			o.tags[1] = "later"
			fmt.Println(i, tag)
		}
		i, xs := 0, []int{0, 0, 5: len(a)}
		i, xs[i] = 1, 2
		if (inner{1, 2}) == *o.inner {
			i++
		}
		fmt.Println(before(), sum(*o.inner), o.Seconds(), copied.tags, xs, i, [2]int(xs), pair[name, int]{name(a), i}.show(), map[inner]*inner{{1, 2}: {3, 4}}[inner{1, 2}])
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	structures(bufio.NewScanner(strings.NewReader(text)))
}
