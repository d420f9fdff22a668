// Only the header's branch keeps the reader's own record or bytes.
package main

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strings"
)

func reusing(text string) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.ReuseRecord = ';', true
	return r
}

func headerRecord(r *csv.Reader) {
	var header []string
	for { // want reduce "reuses"
		record, err := r.Read()
		if err != nil {
			break
		}
		if header == nil {
			header = record
			continue
		}
		fmt.Println(header[0], strings.ToUpper(record[0]))
	}
}

func headerBytes(in *bufio.Scanner) {
	var header []byte
	for in.Scan() { // want serial `in\.Bytes`
		if header == nil {
			header = in.Bytes()
			continue
		}
		fmt.Printf("%q %q\n", header, in.Text())
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	headerRecord(reusing(text))
	headerBytes(bufio.NewScanner(strings.NewReader(text)))
}
