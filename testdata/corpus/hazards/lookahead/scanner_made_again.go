// Skips over-long lines by making a new Scanner whenever the last one gave up.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func main() {
	n, restarts := 0, 0
	for restarts < 1000 {
		sc := bufio.NewScanner(os.Stdin)
		sc.Buffer(make([]byte, 22), 22)
		for sc.Scan() { // want reduce
			_, field, _ := strings.Cut(sc.Text(), ";")
			v, _ := strconv.ParseFloat(field, 64)
			if v > 0 {
				n++
			}
		}
		if sc.Err() != bufio.ErrTooLong {
			break
		}
		restarts++
	}
	fmt.Println(n, restarts)
}
