// An iterator yields one buffer again and again, so each write must see it before the next change.
package main

import (
	"bufio"
	"io"
	"iter"
	"os"
	"strings"
)

func pieces(line string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		buf := make([]byte, 2)
		for i := 0; i < len(line)-2; i += 2 {
			if copy(buf, line[i:]); !yield(buf) {
				return
			}
		}
	}
}

func yielded(in *bufio.Scanner) {
	for in.Scan() { // want serial "Write"
		for piece := range pieces(strings.ToUpper(in.Text())) {
			os.Stdout.Write(piece)
		}
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	yielded(bufio.NewScanner(strings.NewReader(text)))
}
