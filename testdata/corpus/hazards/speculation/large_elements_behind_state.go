// At each new record low, makes a table with a row for each step that the reading gives.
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
	lowest := 0.0
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want reduce
		_, field, _ := strings.Cut(sc.Text(), ";")
		v, _ := strconv.ParseFloat(field, 64)
		if v < lowest {
			lowest = v
			table := make([][1024]float64, int(math.Exp(v/4))+1)
			table[0][0] = v
			fmt.Println(len(table), table[0][0])
		}
	}
}
