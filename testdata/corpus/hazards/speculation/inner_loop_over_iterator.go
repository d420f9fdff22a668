// A row's work is a loop over an iterator, which cannot be told to stop on a row that the script never reaches.
package main

import (
	"bufio"
	"fmt"
	"iter"
	"os"
)

func upTo(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}

func main() {
	sum := 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want serial "an inner loop is not proved to end"
		total := 0
		for v := range upTo(len(in.Text()) % 7) {
			total += v
		}
		sum += total
	}
	fmt.Println(sum)
}
