// Maps from strings to basic values are printed: full, empty and nil, beside strings, and with a verb that is left alone.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func main() {
	sums, last := map[string]float64{}, map[string]string{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		name, text, _ := strings.Cut(in.Text(), ";")
		x, _ := strconv.ParseFloat(text, 64)
		sums[name] += x * 1e19
		last[name] = text
	}
	var none map[string]bool
	fmt.Println(sums) // want "specialised"
	fmt.Print(last, last, "", none, map[string]uint8{"": 7}, map[string]float32{"a b": 0.1}, map[string]int{}, "\n")
	fmt.Printf("%v|%8v|%q\n", sums, last, last)
}
