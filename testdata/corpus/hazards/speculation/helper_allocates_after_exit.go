// Sums a number that each reading gives, by a helper that allocates that many bytes, up to the first reading of 23.9.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func bar(n int) int {
	b := make([]byte, n)
	return len(b)
}

func main() {
	total := 0
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want reduce
		_, field, _ := strings.Cut(sc.Text(), ";")
		v, _ := strconv.ParseFloat(field, 64)
		if v == 23.9 {
			break
		}
		total += bar(1 << max(0, int(v)-5))
	}
	fmt.Println(total)
}
