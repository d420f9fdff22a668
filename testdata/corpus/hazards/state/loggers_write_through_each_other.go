// Packages log and slog write through each other, to a writer whose state the loop reads.
package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"strings"
)

type meter struct{ lines int }

func (m *meter) Write(p []byte) (int, error) {
	m.lines++
	return len(p), nil
}

func forwarded(in *bufio.Scanner) {
	var m meter
	log.SetOutput(&m)
	for in.Scan() { // want ordered "ordered: .*slog"
		slog.Info(in.Text())
		fmt.Println(m.lines, strings.ToUpper(in.Text()))
	}
}

func handled(in *bufio.Scanner) {
	var m meter
	slog.SetDefault(slog.New(slog.NewTextHandler(&m, nil)))
	for in.Scan() { // want ordered "ordered: .*log"
		log.Print(in.Text())
		fmt.Println(m.lines, strings.ToUpper(in.Text()))
	}
}

func main() {
	log.SetFlags(0)
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	forwarded(bufio.NewScanner(strings.NewReader(text)))
	handled(bufio.NewScanner(strings.NewReader(text)))
}
