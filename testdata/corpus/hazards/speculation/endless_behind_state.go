// Only state keeps a pure function from rows on which it would never return.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func steps(n int) (count int) {
	for ; n != 1; count++ {
		if n%2 == 0 {
			n /= 2
		} else {
			n = 3*n + 1
		}
	}
	return count
}

func main() {
	allowed := map[int]bool{}
	total := 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered "ordered: .*total" "ordered: .*allowed"
		_, value, _ := strings.Cut(in.Text(), ";")
		x, _ := strconv.ParseFloat(value, 64)
		if allowed[int(x)] {
			total += steps(int(x))
		}
		allowed[int(x)] = int(x) > 0
	}
	fmt.Println(total)
}
