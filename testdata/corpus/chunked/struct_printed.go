// A field is printed with its struct, and a method of a named slice is found through an interface.
package main

import (
	"bufio"
	"fmt"
	"os"
)

type report struct{ lengths []int }

type widths []int

func (w widths) String() string {
	sum := 0
	for _, n := range w {
		sum += n
	}
	return fmt.Sprint("sum ", sum)
}

func main() {
	var r report
	var w widths
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
		r.lengths = append(r.lengths, len(in.Text()))
		w = append(w, len(in.Text()))
	}
	sum := 0
	for _, n := range r.lengths {
		sum += n
	}
	fmt.Println(sum, len(fmt.Sprint(&r)), w.String(), widths{1, 2})
}
