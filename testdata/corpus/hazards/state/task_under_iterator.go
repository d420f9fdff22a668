// The body of a loop over a function runs in the middle of that function, and may change what it goes on to read.
package main

import (
	"fmt"
	"iter"
)

func mix(xs []int) (sum int) {
	for round := range 300 {
		for _, x := range xs {
			sum = sum*31 + x + round
		}
	}
	return sum
}

func sums(xs []int) iter.Seq[int] {
	return func(yield func(int) bool) {
		first := mix(xs[1:])
		if !yield(first) {
			return
		}
		second := mix(xs) // want "^$"
		yield(second)
	}
}

func counted(xs []int) iter.Seq[int] {
	return func(yield func(int) bool) {
		fmt.Println(mix(xs))
		sent := 0
		for _, x := range xs { // want ordered+reduce "ordered: .*sent"
			if yield(x) {
				sent = sent*3 + mix(xs[:2])
			}
		}
		fmt.Println(sent)
	}
}

func main() {
	xs := make([]int, 3000)
	for sum := range sums(xs) { // want serial "sums"
		fmt.Println(sum)
		xs[0]++
	}
	for x := range counted(make([]int, 3000)) {
		fmt.Print(x)
	}
}

//oracle:input none
