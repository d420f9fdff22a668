// A loop that gets a stage stands in the header of another, whose text is moved.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	for _, line := range func() (lines []string) { // want reduce
		for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
			lines = append(lines, strings.ToUpper(in.Text()))
		}
		return lines
	}() {
		fmt.Printf("%q\n", line)
	}
}
