// Reads in two passes with one helper, whose loop reports the previous reading before it takes the next.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
)

var last string

func pass(sc *bufio.Scanner) (n int) {
	for { // want reduce
		if strings.HasPrefix(last, "S") {
			n++
		}
		if !sc.Scan() {
			return n
		}
		last = strings.ToUpper(sc.Text())
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	for range 2 {
		fmt.Println(pass(bufio.NewScanner(bytes.NewReader(data))))
	}
}
