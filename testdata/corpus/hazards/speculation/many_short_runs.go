// The inner loop takes a few rows each time that it runs. A stage would read far ahead for each, and in vain.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func main() {
	in := bufio.NewScanner(os.Stdin)
	totals := map[string]int{}
	for in.Scan() { // want serial
		totals["headings"] += len(in.Text())
		for in.Scan() { // want keyed
			name, value, _ := strings.Cut(in.Text(), ";")
			if strings.HasSuffix(value, "5.0") {
				break
			}
			x, _ := strconv.ParseFloat(value, 64)
			totals[strings.ToLower(name)] += int(x)
		}
	}
	fmt.Println(totals)
}
