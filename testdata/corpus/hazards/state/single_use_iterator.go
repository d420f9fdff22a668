// The iterators of strings.Lines and SplitSeq run once, so a second loop goes on where the first stopped.
package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
)

func pairedLines(lines []string, text string) {
	others := strings.Lines(text)
	for _, line := range lines { // want serial "Print|others"
		for other := range others {
			fmt.Print(strings.ToUpper(line), other)
			break
		}
	}
}

func restOfLines(text string) {
	lines := strings.Lines(text)
	head := 0
	for line := range lines { // want serial `\blines\b`
		if head += len(strings.ToUpper(line)); head > len(text)/2 {
			break
		}
	}
	rest := 0
	for line := range lines { // want serial `\blines\b`
		rest += len(strings.ToUpper(line))
	}
	fmt.Println(head, rest)
}

func ownIterators(data []byte) {
	n := 0
	for line := range bytes.Lines(data) { // want reduce
		for field := range bytes.SplitSeq(line, []byte(";")) {
			n += len(bytes.ToUpper(field))
		}
	}
	fmt.Println(n)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	data = data[:min(len(data), 50_000)]
	text := string(data)
	lines := strings.Fields(text)
	pairedLines(lines, text)
	restOfLines(text)
	ownIterators(data)
}
