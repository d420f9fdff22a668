// Only the branch for a failed read keeps the record, which the reader reuses.
package main

import (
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

func rejectedRecords(r *csv.Reader) {
	var rejected [][]string
	n := 0
	for { // want reduce "reuses"
		record, err := r.Read()
		if err == io.EOF {
			break
		}
		if err != nil {
			rejected = append(rejected, record)
			continue
		}
		n += len(strings.ToUpper(record[0]))
	}
	fmt.Println(n, rejected)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	rejectedRecords(reusing("a;b\nc\n" + text))
}
