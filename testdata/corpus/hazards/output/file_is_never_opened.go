// A file that is never opened stays nil, so a print to it writes nothing and fails.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

var rejects *os.File

func main() {
	in, counts := bufio.NewScanner(os.Stdin), map[string]int{}
	for in.Scan() { // want ordered+keyed
		name, value, _ := strings.Cut(in.Text(), ";")
		fmt.Fprintln(io.Discard, name)
		if n, err := fmt.Fprintln(rejects, strings.ToUpper(name)); err != nil && strings.HasSuffix(value, "7") {
			fmt.Println(name, n, err)
		}
		counts[name]++
	}
	fmt.Println(counts)
}
