// Each round of a bisection passes over the same chunked list, so a round has nothing to prepare.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func main() {
	var values []float64                               // want "values stays in chunks"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
		_, text, _ := strings.Cut(in.Text(), ";")
		x, _ := strconv.ParseFloat(text, 64)
		values = append(values, x)
	}
	low, high := -100.0, 100.0
	for range 200 { // want serial
		middle, below := (low+high)/2, 0
		for _, x := range values {
			if x+x < middle {
				below++
			}
		}
		if below < len(values)/2 {
			low = middle
		} else {
			high = middle
		}
	}
	fmt.Println(low)
}
