// Where the compiler fuses x*y+z, moving the product away from the sum changes the rounding.
package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

func main() {
	var sum float64
	var single float32
	var sums []float64
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered "ordered: .*sum" "ordered: .*single"
		_, value, _ := strings.Cut(in.Text(), ";")
		x, _ := strconv.ParseFloat(value, 64)
		product := x * math.Sin(x)
		sum += product
		single += float32(x)
		sums = append(sums, sum)
	}
	fmt.Println(sums, single)
}

//oracle:floats
