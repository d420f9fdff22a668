// A range statement finds both of its targets before it sets either.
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
		var last [4]rune
		i := 3
		if len(line) < 3 {
			continue
		}
		for i, last[i] = range line[:3] {
		}
		sum += int(last[0]) + 3*int(last[1]) + 5*int(last[2]) + 7*int(last[3])
	}
	fmt.Println(sum)
}
