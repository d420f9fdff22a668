// State is reached by asserting to a local type: one that has passed through two generic functions, and a generic one that a generic function declares.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

type holder[T any] struct{ value T }

func (h holder[T]) boxed() any { return h.value }

func box[T any](v T) any { return holder[T]{v}.boxed() }

func fieldOf[T any](v T) any {
	type pair[K any] struct {
		key   K
		value T
	}
	var boxed any = pair[int]{1, v}.value
	_, isPair := any(struct{ first T }{v}).(pair[int])
	if isPair {
		return nil
	}
	return any(pair[int]{1, boxed.(T)}).(pair[int]).value
}

func main() {
	type cell struct{ sum *uint32 }
	var first, second uint32
	a, b := box(cell{&first}), fieldOf(cell{&second})
	rows := 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered+reduce
		n := uint32(len(strings.ToUpper(in.Text())))
		p, q := a.(cell).sum, b.(cell).sum
		*p = *p*31 + n
		*q = *q*17 + n
		rows++
	}
	fmt.Println(first, second, rows)
}
