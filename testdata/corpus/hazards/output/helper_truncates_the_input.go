// A helper cuts the input short, under two buffers and a CSV reader, when the state says so.
package main

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strings"
)

func trim(seen map[string]int, name string) {
	if seen[name]++; seen[name] == 12 {
		os.Truncate("2.txt", 6000)
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	os.WriteFile("2.txt", bytes.Repeat(data, 3), 0o666)
	f, _ := os.Open("2.txt")
	r := csv.NewReader(io.NopCloser(bufio.NewReaderSize(f, 5000)))
	r.Comma = ';'
	seen, n := map[string]int{}, 0
	for { // want ordered
		rec, err := r.Read()
		if err != nil {
			fmt.Println(err)
			break
		}
		trim(seen, strings.ToLower(rec[0]))
		n += len(rec[1])
	}
	fmt.Println(n, len(seen))
}
