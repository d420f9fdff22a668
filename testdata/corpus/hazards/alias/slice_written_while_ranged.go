// Loops write to the slice that they range over: through an offset view, and by growing it.
package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
)

func smoothed(lines []string) {
	xs := make([]float64, len(lines))
	for i, line := range lines { // want reduce
		_, value, _ := strings.Cut(line, ";")
		xs[i], _ = strconv.ParseFloat(value, 64)
	}
	ys := xs[min(1, len(xs)):]
	for i := range ys { // want reduce
		ys[i] = float64(len(fmt.Sprint(xs[i], ys[i])))
	}
	grown := slices.Clone(lines)
	for i, line := range grown { // want serial "line|grown"
		if i%100 == 0 {
			grown = append(grown[:i+1], grown[i:]...)
		}
		grown[i] = strings.ToUpper(line) + grown[i][:1]
	}
	fmt.Println(xs, grown)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	smoothed(strings.Fields(text))
}
