// The loop asks its output's size, and then ends the program with no Flush.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	input, _ := os.Open(os.Args[1])
	f, _ := os.Create("out")
	w, n := bufio.NewWriter(f), 0
	for in := bufio.NewScanner(input); in.Scan(); { // want ordered "buffered files are written beside"
		n++
		w.WriteString(strings.Repeat(strings.ToUpper(in.Text()), 3*len(in.Text())*len(in.Text())%400))
		if n%500 == 0 {
			info, _ := os.Stat("out")
			fmt.Println(info.Size(), w.Buffered())
		}
		if n == 2777 {
			os.Exit(3)
		}
	}
}
