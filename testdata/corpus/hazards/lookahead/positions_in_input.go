// Reader options under which quotes cannot be counted, errors that are skipped, and positions.
package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strings"
)

func main() {
	r := csv.NewReader(os.Stdin)
	r.Comma, r.Comment, r.LazyQuotes, r.TrimLeadingSpace = ';', '#', true, true
	for { // want serial "FieldPos|InputOffset"
		rec, err := r.Read()
		if err == io.EOF {
			break
		}
		if err != nil {
			fmt.Println(err, len(rec))
			continue
		}
		line, column := r.FieldPos(len(rec) - 1)
		fmt.Println(line, column, r.InputOffset(), strings.ToUpper(rec[0]))
	}
}
