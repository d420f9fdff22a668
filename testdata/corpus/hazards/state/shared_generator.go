// All rows draw from one seeded generator.
package main

import (
	"bufio"
	"fmt"
	"math/rand"
	"os"
)

func main() {
	rng := rand.New(rand.NewSource(7))
	var sample []string
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered "ordered: .*rng" "ordered: .*sample"
		if rng.Intn(100) == 0 {
			sample = append(sample, in.Text())
		}
	}
	fmt.Println(sample)
}
