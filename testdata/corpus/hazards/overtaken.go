// Memory that a row allocates is shown to the commit, and then changed.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
)

func returned(in *bufio.Scanner) []string {
	total := 0
	for in.Scan() { // want ordered "ordered: .*total"
		cells := strings.Split(in.Text(), ";")
		if total += len(cells[0]); total > 5000 {
			return cells
		}
		cells[0] = "hidden"
		fmt.Println(cells)
	}
	return nil
}

func found(in *bufio.Scanner) {
	total := 0
	var last []string
	for in.Scan() { // want ordered "ordered: .*last"
		cells := strings.Split(in.Text(), ";")
		if total += len(cells[0]); total > 5000 {
			last = cells
			fmt.Println(total, cells)
			break
		}
		cells[0] = "hidden"
		fmt.Println(cells)
	}
	fmt.Println(last)
}

func skipped(in *bufio.Scanner) {
	total := 0
	for in.Scan() { // want ordered "ordered: .*total"
		if total += len(in.Text()); total%2 == 0 {
			continue
		}
		cells := strings.Split(in.Text(), ";")
		if total%3 == 0 {
			fmt.Println(total, cells)
			continue
		}
		cells[0] = "hidden"
		fmt.Println(cells)
	}
}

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
	fmt.Println(returned(bufio.NewScanner(strings.NewReader(text))))
	found(bufio.NewScanner(strings.NewReader(text)))
	skipped(bufio.NewScanner(strings.NewReader(text)))
	refilled(bufio.NewScanner(strings.NewReader(text)))
	rescanned(bufio.NewScanner(strings.NewReader(text)))
	scanned(bufio.NewScanner(strings.NewReader(text)))
}
