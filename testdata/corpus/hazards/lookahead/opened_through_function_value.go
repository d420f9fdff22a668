// The file that the loop reads is opened for writing through a function value.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

var create = os.Create

func main() {
	tail, _ := create("queue.txt")
	io.Copy(tail, os.Stdin)
	f, _ := os.Open("queue.txt")
	n := 0
	for in := bufio.NewScanner(f); in.Scan(); n++ { // want serial "file.*writ|writ.*file"
		if name, value, _ := strings.Cut(in.Text(), ";"); strings.HasPrefix(value, "-") {
			fmt.Fprintf(tail, "%s;%s\n", name, value[1:])
		}
	}
	fmt.Println(n)
}
