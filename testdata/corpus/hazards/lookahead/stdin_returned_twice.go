// Reads standard input, which a helper returns twice, each time up to a hot reading.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func open() *os.File {
	if len(os.Args) > 1 {
		f, _ := os.Open(os.Args[1])
		return f
	}
	return os.Stdin
}

func main() {
	for range 2 {
		n := 0
		sc := bufio.NewScanner(open())
		for sc.Scan() { // want reduce
			_, field, _ := strings.Cut(sc.Text(), ";")
			v, _ := strconv.ParseFloat(field, 64)
			if n++; v > 55 {
				break
			}
		}
		fmt.Println(n)
	}
}
