//go:build go1.21

// Before Go 1.22, all turns of a loop share its variables.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func inner(in *bufio.Scanner) {
	var kept []*string
	var later []func() int
	for in.Scan() { // want ordered+reduce "ordered: .*later"
		for i, cell := range strings.Split(strings.ToUpper(in.Text()), ";") {
			kept, later = append(kept, &cell), append(later, func() int { return i })
		}
		for n := 0; n < 2; n++ {
			later = append(later, func() int { return n })
		}
	}
	for _, p := range kept { // want reduce
		fmt.Println(*p)
	}
	for _, f := range later { // want reduce
		fmt.Println(f())
	}
}

func outer(lines []string) {
	var kept []*string
	for _, line := range lines { // want serial "captur"
		if strings.Contains(strings.ToUpper(line), "LO") {
			kept = append(kept, &line)
		}
	}
	var later []func() int
	for n, in := 0, bufio.NewScanner(strings.NewReader(strings.Join(lines, "\n"))); in.Scan(); n++ { // want ordered+reduce "ordered: .*later"
		size := len(strings.ToUpper(in.Text()))
		later = append(later, func() int { return n + size })
	}
	for i := 0; i < len(kept) && i < len(later); i++ {
		fmt.Println(*kept[i], later[i]())
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	inner(bufio.NewScanner(strings.NewReader(text)))
	outer(strings.Fields(text))
}
