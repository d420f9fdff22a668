// A helper that is not inlined stores a part of the row's string.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"sort"
	"strings"
)

var lowest = make([]string, 5)

// The defer keeps this from being inlined.
func offer(s string) {
	defer func() {}()
	sort.Strings(lowest)
	lowest[0] = s
}

func sortedAndKept(in *bufio.Scanner) {
	for in.Scan() { // want ordered "ordered: .*(offer|lowest)"
		name, _, _ := strings.Cut(in.Text(), ";")
		if fmt.Sprint(len(name)) != "9" {
			offer(name)
		}
	}
	fmt.Println(lowest)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	sortedAndKept(bufio.NewScanner(strings.NewReader(text)))
}
