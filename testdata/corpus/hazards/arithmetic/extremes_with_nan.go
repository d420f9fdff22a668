// NaN, infinities and both zeros meet in math.Max and in a helper, and times differ only in zone or in having a monotonic clock.
package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"strings"
	"time"
)

func larger(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

func main() {
	odd := []float64{0, math.Copysign(0, -1), -1, math.NaN(), math.Inf(1)}
	zero, nan, inf, helped := math.Inf(-1), 0.0, 0.0, 0.0
	start := time.Now()
	var latest time.Time
	var at string
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered+reduce "ordered: helped"
		name, cell, _ := strings.Cut(in.Text(), ";")
		zero, nan, inf = math.Max(zero, odd[len(name)%3]), math.Min(nan, odd[len(name)%4]), math.Max(odd[len(name)%5], inf)
		helped = larger(helped, odd[len(name)%4])
		t := start.Add(time.Duration(len(name)) * time.Hour)
		if len(cell)%2 == 0 {
			t = t.Round(0)
		}
		if !latest.After(t) {
			latest, at = t, cell
		}
	}
	fmt.Println(zero, nan, inf, helped, latest.Sub(start), at)
}
