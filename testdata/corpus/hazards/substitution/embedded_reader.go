// The reader is an embedded field.
package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strings"
)

type table struct{ *csv.Reader }

func embedded(text string) {
	t := table{Reader: csv.NewReader(strings.NewReader(text))}
	t.Reader.Comma = ';'
	n := 0
	for { // want reduce
		record, err := t.Read()
		if err != nil {
			break
		}
		n += len(record[0])
	}
	fmt.Println(n)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	embedded(text)
}
