// Some rows reach a buffer's file through a struct that embeds it: one with a name, one with a Write of its own, and one with neither.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"io"
	"os"
	"strings"
)

type named struct{ *os.File }

type deaf struct{ *os.File }

func (deaf) Write(p []byte) (int, error) { return len(p), nil }

func main() {
	n := 0
	input, _ := os.Open(os.Args[1])
	a, _ := os.Create("a")
	wa, pastA := bufio.NewWriter(a), &named{a}
	for in := bufio.NewScanner(input); in.Scan(); { // want ordered "buffered files are written beside"
		wa.WriteString(strings.Repeat(strings.ToUpper(in.Text()), 40))
		if n++; n%97 == 0 {
			io.WriteString(pastA, "past")
		}
	}
	input, _ = os.Open(os.Args[1])
	b, _ := os.Create("b")
	wb, pastB := bufio.NewWriter(b), deaf{b}
	for in := bufio.NewScanner(input); in.Scan(); { // want ordered "buffered files are written beside"
		wb.WriteString(strings.Repeat(strings.ToUpper(in.Text()), 40))
		if n++; n%97 == 0 {
			io.WriteString(pastB, "past")
		}
	}
	input, _ = os.Open(os.Args[1])
	c, _ := os.Create("c")
	wc, pastC := bufio.NewWriter(c), struct{ *os.File }{c}
	for in := bufio.NewScanner(input); in.Scan(); { // want ordered "buffered files are written beside"
		wc.WriteString(strings.ToUpper(strings.Repeat(strings.ToLower(in.Text()), 40)))
		if n++; n%97 == 0 {
			io.WriteString(pastC, "past")
		}
	}
}
