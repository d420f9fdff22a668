// Some rows are put in a file that begins empty, and that is read after the input.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func main() {
	out, _ := os.Create("again")
	again, _ := os.Open("again")
	rows := 0
	in := bufio.NewScanner(io.MultiReader(os.Stdin, again))
	for in.Scan() { // want reduce
		rows++
		if name, _, ok := strings.Cut(in.Text(), ";"); ok && len(name)%3 == 0 {
			fmt.Fprintln(out, name)
		}
	}
	fmt.Println(rows)
}
