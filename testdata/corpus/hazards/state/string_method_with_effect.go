// Formatting calls a method that has an effect.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
)

type label string

var issued int

func (l label) String() string {
	issued++
	return string(l) + "#" + strconv.Itoa(issued)
}

func main() {
	var out []string
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered "ordered: .*out"
		out = append(out, fmt.Sprint(label(in.Text())))
	}
	fmt.Println(out)
}
