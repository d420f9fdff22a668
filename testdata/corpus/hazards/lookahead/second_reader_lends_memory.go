// A second reader has lent its record and its buffer before the loop, and overwrites them in it.
package main

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strings"
)

func lockstep(in *bufio.Scanner, text string) {
	other := csv.NewReader(strings.NewReader(text))
	other.Comma, other.ReuseRecord = ';', true
	header, _ := other.Read()
	raw := bufio.NewReader(strings.NewReader(text))
	start, _ := raw.Peek(5)
	for in.Scan() { // want ordered "ordered: .*other" "ordered: .*raw"
		other.Read()
		raw.Discard(40)
		fmt.Println(header, strings.ToUpper(in.Text()))
		fmt.Println(string(start))
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	lockstep(bufio.NewScanner(strings.NewReader(text)), text)
}
