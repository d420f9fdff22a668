// Runs off the end of an array on the very row whose loop would never end.
//
//oracle:input none
package main

import (
	"bufio"
	"fmt"
	"os"
)

func main() {
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	var slots [300]float64
	used := 0
	for i := range 1000 { // want serial
		slots[used] += float64(i)
		used++
		steps := 0
		for x := 300 - i; x != 1; steps++ {
			if x%2 == 0 {
				x /= 2
			} else {
				x = 3*x + 1
			}
		}
		fmt.Fprintln(out, steps, slots[0])
	}
}
