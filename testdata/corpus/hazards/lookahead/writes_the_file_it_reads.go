// The loop appends to the file that it reads.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func main() {
	data, _ := io.ReadAll(os.Stdin)
	os.WriteFile("queue.txt", data, 0o666)
	f, _ := os.Open("queue.txt")
	tail, _ := os.OpenFile("queue.txt", os.O_WRONLY|os.O_APPEND, 0)
	n := 0
	for in := bufio.NewScanner(f); in.Scan(); n++ { // want reduce
		if name, value, _ := strings.Cut(in.Text(), ";"); strings.HasPrefix(value, "-") {
			fmt.Fprintf(tail, "%s;%s\n", name, value[1:])
		}
	}
	fmt.Println(n)
}
