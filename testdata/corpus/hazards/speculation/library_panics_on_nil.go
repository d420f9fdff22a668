// Groups lines by whether their first letter belongs to a script, unless there is no such script.
package main

import (
	"bufio"
	"fmt"
	"os"
	"unicode"
	"unicode/utf8"
)

func main() {
	table := unicode.Scripts["Klingon"]
	var rows []string
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want reduce
		rows = append(rows, sc.Text())
	}
	if table == nil {
		fmt.Println("no such script; read", len(rows))
		return
	}
	by := map[bool][]string{}
	for _, row := range rows { // want keyed
		first, _ := utf8.DecodeRuneInString(row)
		in := unicode.Is(table, first)
		by[in] = append(by[in], row)
	}
	for in, g := range by { // want reduce
		fmt.Println(in, len(g))
	}
}
