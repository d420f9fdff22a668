// Logs hot readings with file and line, from a call that is broken across lines.
package main

import (
	"bufio"
	"log"
	"os"
	"strconv"
	"strings"
)

func main() {
	logger := log.New(os.Stderr, "", log.Lshortfile)
	n := 0
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want ordered
		name, field, _ := strings.Cut(sc.Text(), ";")
		v, _ := strconv.ParseFloat(field, 64)
		if v > 55 {
			logger.
				Printf("%s at row %d", name, n)
		}
		n++
	}
}
