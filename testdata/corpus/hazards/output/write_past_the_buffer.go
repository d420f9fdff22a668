// Some rows go straight to a buffer's file, or through a second buffer, or the logger.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
)

func main() {
	input, _ := os.Open(os.Args[1])
	f, _ := os.Create("out.csv")
	w, second := csv.NewWriter(f), bufio.NewWriterSize(f, 64)
	log.SetFlags(0)
	log.SetOutput(f)
	outs, n := []io.Writer{second, f}, 0
	for in := bufio.NewScanner(input); in.Scan(); { // want ordered "buffered files are written beside"
		name, value, _ := strings.Cut(in.Text(), ";")
		w.Write([]string{strings.ToUpper(name), strings.Repeat(value, 40)})
		if n++; n%97 == 0 {
			fmt.Fprintln(outs[n%2], name)
		}
		if n%389 == 0 {
			log.Print(n)
		}
	}
	w.Flush()
}
