// A helper defers calls that take a string of the row. They are over before the chunk is reused.
//
//oracle:nothresholds
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func show(name string, v float64) {
	defer fmt.Println(name, v)
	defer func() { fmt.Printf("%s\n", name) }()
	name += "x"
}

func main() {
	in := bufio.NewScanner(os.Stdin)

	for in.Scan() { // want ordered
		name, num, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(num, 64)
		show(name, v)
	}

}
