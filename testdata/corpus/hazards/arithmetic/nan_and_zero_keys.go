// NaN keys are all distinct, 0 and -0 are one key, and min and max treat both specially.
package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"sort"
	"strconv"
	"strings"
)

func main() {
	counts := map[float64]int{}
	low, high := 0.0, math.SmallestNonzeroFloat64
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered+reduce "ordered: .*counts" "reduce: high"
		_, value, _ := strings.Cut(in.Text(), ";")
		x, _ := strconv.ParseFloat(value, 64)
		k := math.Trunc(x / 20)
		if x > 55 {
			k = math.NaN()
		}
		counts[k]++
		low = min(low, k)
		if k > high {
			high = k
		}
	}
	var lines []string
	for k, n := range counts {
		lines = append(lines, fmt.Sprint(k, n))
	}
	sort.Strings(lines)
	fmt.Println(lines, low, high)
}
