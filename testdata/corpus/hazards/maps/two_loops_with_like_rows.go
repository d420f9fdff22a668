// The rows of two loops wait in the same logs and hold nothing but a key, yet each must be replayed by its own loop.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func main() {
	data, _ := io.ReadAll(os.Stdin)
	m := map[string]int{} // want "all of it can spill"

	for in := bufio.NewScanner(strings.NewReader(string(data))); in.Scan(); { // want keyed
		_, text, _ := strings.Cut(in.Text(), ";")
		m[text]++
	}
	for in := bufio.NewScanner(strings.NewReader(string(data))); in.Scan(); { // want keyed
		_, text, _ := strings.Cut(in.Text(), ";-")
		m[text] *= 3
	}
	sum := 0
	for text, n := range m {
		sum += len(text) * n
	}
	fmt.Println(len(m), sum)
}
