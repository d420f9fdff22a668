// One helper has two uses. Only in the second do its two maps have one name, and the first should not suffer for it.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func total(path string, weights, sums map[string]float64) {
	f, _ := os.Open(path)
	defer f.Close()
	for in := bufio.NewScanner(f); in.Scan(); { // want ordered "keyed: sums"
		name, value, _ := strings.Cut(in.Text(), ";")
		t, _ := strconv.ParseFloat(value, 64)
		sums[name] += t + weights[strings.ToLower(name)]
	}
}

func main() {
	first, second := map[string]float64{}, map[string]float64{}
	total(os.Args[1], map[string]float64{"sloka": 1}, first)
	total(os.Args[1], second, second)
	fmt.Println(first, second)
}
