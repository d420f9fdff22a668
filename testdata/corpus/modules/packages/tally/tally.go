// Package tally is a package of the script's own module, so its loop may be rewritten.
package tally

import (
	"bufio"
	"io"
	"strconv"
	"strings"

	"example.com/units"
)

// Highs returns the highest reading of each station.
func Highs(r io.Reader) map[string]float64 {
	highs := map[string]float64{}
	for in := bufio.NewScanner(r); in.Scan(); { // want keyed
		name, value, _ := strings.Cut(in.Text(), ";")
		x, _ := strconv.ParseFloat(value, 64)
		highs[name] = max(highs[name], units.Fahrenheit(x))
	}
	return highs
}
