// The script asks the input under its reader how much is left, which is harmless only before the loop.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
)

func progress(text string) {
	r := strings.NewReader(text)
	for in := bufio.NewScanner(r); in.Scan(); { // want serial `r\.Len`
		if strings.HasSuffix(in.Text(), "7.7") {
			fmt.Println("left:", r.Len())
		}
	}
}

func printedRest(text string) {
	buf, n := bytes.NewBufferString(text), 0
	for in := bufio.NewScanner(buf); in.Scan(); { // want serial `fmt\.Println|buf`
		if n += len(strings.ToUpper(in.Text())); n > 3000 {
			break
		}
	}
	fmt.Println(buf)
}

func allowance(text string) {
	r, n := &io.LimitedReader{R: strings.NewReader(text), N: 10_000}, 0
	for in := bufio.NewScanner(r); in.Scan(); { // want serial `r\.N`
		if n += len(strings.ToUpper(in.Text())); n > 3000 {
			break
		}
	}
	fmt.Println(r.N)
}

func sizeFirst(text string) {
	r, n := strings.NewReader(text), 0
	fmt.Println(r.Len())
	in := bufio.NewScanner(r)
	for in.Scan() { // want reduce
		n += len(strings.ToUpper(in.Text()))
	}
	fmt.Println(n, in.Err())
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	progress(text)
	printedRest(text)
	allowance(text)
	sizeFirst(text)
}
