// A struct type that is spelt twice has two sets of fields, and a row written through one is read through the other.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func load() []struct{ name, value string } {
	var rows []struct{ name, value string } // want "rows stays in chunks"
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want reduce
		name, value, _ := strings.Cut(in.Text(), ";")
		rows = append(rows, struct{ name, value string }{name, value})
	}
	return rows
}

func report(rows []struct{ name, value string }) {
	sum := 0
	for _, r := range rows {
		sum = sum*31 + len(r.name) + 100*len(r.value)
	}
	fmt.Println(sum)
}

func main() { report(load()) }
