// Each part of a table would parse its first record anew, and keep it.
package main

import (
	"encoding/csv"
	"fmt"
	"os"
)

func main() {
	r := csv.NewReader(os.Stdin)
	r.Comma = ';'
	queue, err := r.ReadAll() // want "queue is read again and again"
	size := 0
	for len(queue) > 0 {
		size += len(queue[0][0])
		queue = queue[1:]
	}
	fmt.Println(size, err)
}
