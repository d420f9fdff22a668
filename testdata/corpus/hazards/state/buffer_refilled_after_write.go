// A row's own buffer or reader lends its bytes to a write, and then overwrites them.
package main

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"strings"
)

func refilled(in *bufio.Scanner) {
	for in.Scan() { // want ordered "ordered: .*Write"
		var buf bytes.Buffer
		buf.WriteString(strings.ToUpper(in.Text()))
		os.Stdout.Write(buf.Bytes())
		buf.Reset()
		buf.WriteString("again\n")
		os.Stdout.Write(buf.Bytes())
	}
}

func rescanned(in *bufio.Scanner) {
	for in.Scan() { // want serial "Write"
		words := bufio.NewScanner(strings.NewReader(strings.Join(strings.Split(in.Text(), ""), " ")))
		words.Buffer(nil, 8)
		words.Split(bufio.ScanWords)
		for words.Scan() { // want reduce
			os.Stdout.Write(words.Bytes())
		}
	}
}

func scanned(in *bufio.Scanner) {
	for in.Scan() { // want ordered "ordered: .*Write"
		parts := bufio.NewReaderSize(strings.NewReader(strings.Repeat(in.Text()+"|", 3)), 16)
		first, _, _ := parts.ReadLine()
		os.Stdout.Write(first)
		second, _, _ := parts.ReadLine()
		os.Stdout.Write(second)
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	refilled(bufio.NewScanner(strings.NewReader(text)))
	rescanned(bufio.NewScanner(strings.NewReader(text)))
	scanned(bufio.NewScanner(strings.NewReader(text)))
}
