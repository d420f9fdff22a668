// A closure that is made in a loop's post statement sees what that statement then assigns.
package main

import (
	"bufio"
	"fmt"
	"os"
)

func main() {
	sum := 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
		line := in.Text()
		at := func() int { return 0 }
		for i := 0; i < len(line); i, at = i+1, func() int { return i } {
			sum += at() * int(line[i])
		}
	}
	fmt.Println(sum)
}
