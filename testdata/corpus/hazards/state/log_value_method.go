// Logging calls a LogValue method, which reads what the loop changes.
package main

import (
	"bufio"
	"io"
	"log"
	"log/slog"
	"os"
	"strings"
)

type progress struct{}

var rows int

func (progress) LogValue() slog.Value { return slog.IntValue(rows) }

func valued(in *bufio.Scanner) {
	for in.Scan() { // want ordered "ordered: .*rows"
		rows++
		slog.Info(strings.ToUpper(in.Text()), "at", progress{})
	}
}

func main() {
	log.SetFlags(0)
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	valued(bufio.NewScanner(strings.NewReader(text)))
}
