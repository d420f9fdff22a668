// A row panics half-way through its updates; a deferred function prints the state it left.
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
	counts, letters := map[int]int{}, 0
	defer func() { fmt.Println(recover(), counts, letters) }()
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed+reduce
		name, value, _ := strings.Cut(in.Text(), ";")
		counts[len(name)]++
		x, _ := strconv.ParseFloat(value, 64)
		letters += 1000 / int(math.Round(x*10)-417)
	}
}
