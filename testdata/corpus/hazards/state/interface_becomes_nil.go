// An interface with only one possible type becomes nil part-way, and its next call must panic.
package main

import (
	"fmt"
	"io"
	"os"
	"strings"
)

type sink interface{ add(int) }

type total struct{ n int }

func (t *total) add(n int) { t.n += n }

func dropped(lines []string) {
	defer func() { fmt.Println(recover()) }()
	var to sink = &total{}
	n := 0
	for _, line := range lines { // want ordered "ordered: .*to"
		size := len(fmt.Sprint(strings.ToUpper(line), line))
		if n += size; n > 10_000 {
			to = nil
		}
		to.add(size)
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	lines := strings.Fields(text)
	dropped(lines)
}
