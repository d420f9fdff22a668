// Each field of a struct is state of its own, and a sum may go both ways.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	var book struct {
		rows, balance, longest int
		byName                 map[string]int
		names                  []string
	}
	book.byName = map[string]int{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed+reduce
		name, cell, _ := strings.Cut(in.Text(), ";")
		book.rows++
		if strings.HasPrefix(cell, "-") {
			book.balance -= len(name)
		} else {
			book.balance += len(cell)
		}
		book.byName[name] += len(cell)
		if len(name) > book.longest {
			book.longest = len(name)
		}
		if cell == "1.0" {
			book.names = append(book.names, name)
		}
	}
	fmt.Println(book)
}
