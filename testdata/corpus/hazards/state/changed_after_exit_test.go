// State decides whether a row's cells are shown before they are changed, or after.
package main

import (
	"bufio"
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

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	fmt.Println(returned(bufio.NewScanner(strings.NewReader(text))))
	found(bufio.NewScanner(strings.NewReader(text)))
	skipped(bufio.NewScanner(strings.NewReader(text)))
}
