// An update that starts with its own variable is not always a compound assignment.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func main() {
	balance, sum, mixed := 0, 0.0, 1
	perName := map[string]float64{}
	touched := map[int]bool{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered+keyed "ordered: .*balance" "ordered: .*mixed" "ordered: .*touched"
		name, value, _ := strings.Cut(in.Text(), ";")
		x, _ := strconv.ParseFloat(value, 64)
		balance = balance - len(name) - len(value)
		sum = sum + x + 0.1
		mixed = mixed*len(name)/3*7 | 1
		perName[name] = perName[name] - x - 0.3
		touched[len(value)+sign(sum)] = touched[len(value)+sign(sum)]
	}
	fmt.Println(balance, sum, mixed, perName, touched)
}

func sign(x float64) int {
	if x < 0 {
		return -1
	}
	return 1
}
