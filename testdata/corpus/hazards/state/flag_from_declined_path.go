// A helper complains of a bad row and returns false. Only that declined path leads to the branch that changes the scale.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func parse(line string) (float64, bool) {
	_, cell, _ := strings.Cut(line, ";")
	v, err := strconv.ParseFloat(cell, 64)
	if err != nil || v > 40 {
		fmt.Fprintln(os.Stderr, "skipping", line)
		return 0, false
	}
	return v, true
}

func main() {
	in := bufio.NewScanner(os.Stdin)
	sum, scale := 0, 1
	for in.Scan() { // want ordered "sum"
		v, ok := parse(in.Text())
		if !ok {
			defer fmt.Print() // That leaves the row to the script.
			scale += 3
			continue
		}
		sum += int(v) * scale
	}
	fmt.Println(sum)
}
