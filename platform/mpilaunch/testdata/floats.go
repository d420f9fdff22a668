// Floats adds up numbers whose sum depends on their order.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func main() {
	f, _ := os.Open(os.Args[1])
	sum := 0.0
	for lines := bufio.NewScanner(f); lines.Scan(); {
		name, text, _ := strings.Cut(lines.Text(), ";")
		x, _ := strconv.ParseFloat(text, 64)
		sum += x / float64(len(name))
	}
	fmt.Println(sum)
}
