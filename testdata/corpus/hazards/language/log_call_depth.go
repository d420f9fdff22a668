// Logs hot readings with the caller's file and line, through a helper that uses log.Output(2, ...).
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
)

func warnf(format string, args ...any) { log.Output(2, fmt.Sprintf(format, args...)) }

func main() {
	log.SetFlags(log.Lshortfile)
	n := 0
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want reduce
		name, field, _ := strings.Cut(sc.Text(), ";")
		v, _ := strconv.ParseFloat(field, 64)
		if v > 55 {
			warnf("%s is hot: %.1f", name, v)
		}
		n++
	}
	fmt.Println(n)
}
