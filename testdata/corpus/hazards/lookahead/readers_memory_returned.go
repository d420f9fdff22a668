// A return hands out the reader's own record or bytes, which a later read may overwrite.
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

func recordAfter(r *csv.Reader, size int) []string {
	for { // want ordered "ordered: .*size"
		record, err := r.Read()
		if err != nil {
			return nil
		}
		if size -= len(strings.ToUpper(record[0])); size < 0 {
			return record
		}
	}
}

func find(in *bufio.Scanner, suffix string) []byte {
	for in.Scan() { // want serial `in\.Bytes`
		if strings.HasSuffix(strings.ToUpper(in.Text()), suffix) {
			return in.Bytes()
		}
	}
	return nil
}

func findAndCopy(in *bufio.Scanner, suffix string) []byte {
	for in.Scan() { // want reduce
		if strings.HasSuffix(strings.ToUpper(in.Text()), suffix) {
			return in.Bytes()
		}
	}
	return nil
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	r := reusing(text)
	a := recordAfter(r, 2000)
	b := recordAfter(r, 2000)
	fmt.Println(a, b)

	in := bufio.NewScanner(strings.NewReader(text))
	first := find(in, "7.7")
	second := find(in, "33.3")
	fmt.Printf("%q %q\n", first, second)

	fmt.Printf("%q\n", findAndCopy(bufio.NewScanner(strings.NewReader(text)), "7.7"))
}
