// Panics, once the total passes a limit, with an error whose text gives the current line number.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

var lineNo int

type overflow struct{}

func (overflow) Error() string { return fmt.Sprintf("total overflows at line %d", lineNo) }

func main() {
	total := 0.0
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want ordered
		lineNo++
		_, field, _ := strings.Cut(sc.Text(), ";")
		v, _ := strconv.ParseFloat(field, 64)
		if total += v; total > 30000 {
			panic(overflow{})
		}
	}
	fmt.Println(total)
}
