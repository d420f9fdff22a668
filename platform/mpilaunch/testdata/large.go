// Large has a fixed value of over 2 GiB.
package main

import "fmt"

func main() {
	table := make([]int32, 1<<29+1<<20)
	for i := 0; i < len(table); i += 1 << 16 {
		table[i] = int32(i >> 16)
	}
	for i := range 8208 {
		fmt.Printf("%d %d\n", i, table[len(table)-(i+1)<<16])
	}
}
