// Each row makes a slice and keeps it. Those that are cut from a slab are as separate as the script's.
//
//oracle:input none
package main

import (
	"fmt"
	"math"
)

func main() {
	rows := make([][]float64, 60_000)
	for i := range rows { // want reduce
		rows[i] = make([]float64, (90+i%20)*min(i%50, 1))
		for j := 0; j < len(rows[i]); j += 5 {
			rows[i][j] = math.Sqrt(float64(i + j))
		}
	}
	var sum float64
	for i := range rows {
		rows[i] = append(rows[i], -1)[:len(rows[i])]
		if i%1000 == 1 {
			fmt.Println(len(rows[i]), rows[i][0], rows[i][1])
		}
	}
	for _, r := range rows {
		for _, x := range r {
			sum += x
		}
	}
	fmt.Println(sum)
}
