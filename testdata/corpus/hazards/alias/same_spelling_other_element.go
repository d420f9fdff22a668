// Two sides of an assignment that are spelt alike need not be the same element.
package main

import (
	"bufio"
	"fmt"
	"math/rand"
	"os"
	"strings"
)

func main() {
	rng := rand.New(rand.NewSource(1))
	pool := make([]int, 64)
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want ordered "ordered: .*rng" "ordered: .*pool"
		pool[rng.Intn(64)] = len(strings.Fields(strings.ToUpper(in.Text()))[0])
		pool[rng.Intn(64)] = pool[rng.Intn(64)]
	}
	fmt.Println(pool)
}
