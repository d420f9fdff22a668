// Two copies of a struct share the spare capacity of its slice.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

var text string

type lengths struct {
	all []int // want "all is held whole: all is appended to after its struct is copied"
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text = string(data)
	a := lengths{make([]int, 0, 1<<18)}
	for in := bufio.NewScanner(strings.NewReader(text)); in.Scan(); { // want reduce
		a.all = append(a.all, len(in.Text()))
	}
	b := a
	b.all = append(b.all, 1)
	a.all = append(a.all, 2)
	sum := 0
	for _, n := range b.all {
		sum += n
	}
	fmt.Println(sum)
}
