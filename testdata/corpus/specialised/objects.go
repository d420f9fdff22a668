// Readers and sinks as types: interfaces, embedded helpers, callbacks in fields and pull-style methods.
//
//oracle:input sales arg
package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"os"
	"strconv"
	"strings"
)

type order struct {
	region, product string
	quantity        int
}

type table struct {
	r   *csv.Reader
	row order
	err error
}

func open() *table {
	f, _ := os.Open(os.Args[1])
	r := csv.NewReader(f)
	r.Read()
	return &table{r: r}
}

func (t *table) read() (order, error) {
	rec, err := t.r.Read()
	if err != nil {
		return order{}, err
	}
	n, err := strconv.Atoi(rec[5])
	return order{rec[3], strings.ToUpper(rec[4]), n}, err
}

func (t *table) next() bool {
	t.row, t.err = t.read()
	return t.err == nil
}

func (t *table) all() iter.Seq2[order, error] {
	return func(yield func(order, error) bool) {
		for { // want keyed
			o, err := t.read()
			if err == io.EOF || !yield(o, err) || err != nil {
				return
			}
		}
	}
}

type sink interface{ add(order) }

type byRegion map[string]int

func (m byRegion) add(o order) { m[o.region] += o.quantity }

type byProduct struct{ n map[string]int }

func (b *byProduct) add(o order) { b.n[o.product]++ }

func (t *table) drain(s sink) error {
	for { // want keyed "keyed: m" "keyed: b.n"
		o, err := t.read()
		if err != nil {
			return err
		}
		s.add(o)
	}
}

type sales struct {
	*table
	name string
}

func (t *table) while(keep func(order) bool, visit func(order)) {
	for { // want keyed
		o, err := t.read()
		if err != nil || keep != nil && !keep(o) {
			return
		}
		visit(o)
	}
}

type job struct {
	path  string
	visit func(order)
}

func (j job) run() {
	for t := open(); ; { // want ordered
		o, err := t.read()
		if err != nil {
			return
		}
		j.visit(o)
	}
}

func fold[T, A any](seq iter.Seq2[T, error], into A, step func(A, T) A) (A, error) {
	for x, err := range seq {
		if err != nil {
			return into, err
		}
		into = step(into, x)
	}
	return into, nil
}

func main() {
	regions, products := byRegion{}, &byProduct{map[string]int{}}
	fmt.Println(open().drain(regions), open().drain(products))
	for t := open(); t.next(); { // want keyed+reduce "keyed: regions"
		regions[t.row.region]++
	}
	for o, err := range open().all() {
		if err != nil {
			fmt.Println(err)
			break
		}
		regions[o.region]--
	}
	s := sales{open(), "all"}
	s.while(func(o order) bool { return o.quantity < 100 }, func(o order) { regions[o.region+s.name]++ })
	job{visit: func(o order) { regions[o.product]++ }}.run()
	fmt.Println(fold(open().all(), 0, func(n int, o order) int { return n + o.quantity }))
	fmt.Println(regions, products.n)
}
