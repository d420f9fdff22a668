// Prints the last station read, unless a channel offers another.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	override := make(chan string, 1)
	last, n := "", 0
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want reduce
		last, _, _ = strings.Cut(sc.Text(), ";")
		n += len(last)
	}
	select {
	case last = <-override:
	default:
	}
	fmt.Println(last, n)
}
