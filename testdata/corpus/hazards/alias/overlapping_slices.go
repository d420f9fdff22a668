// The slice written is a view of the slice read.
package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
)

func smooth(dst, src []float64) {
	for i := range dst { // want reduce "dst.*src|src.*dst"
		dst[i] = math.Sin(src[i]) + math.Cbrt(src[i])
	}
}

func main() {
	xs := []float64{1}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
		xs = append(xs, float64(len(in.Text())))
	}
	ys := make([]float64, len(xs))
	smooth(ys, xs)
	smooth(xs[1:], xs)
	fmt.Println(xs, ys)
}
