// A statement reads a record that an earlier one overwrites through its reader, so it cannot start early.
package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
)

func churn(record []string) (s float64) {
	for range 1_000_000 {
		s = s/2 + math.Sin(float64(len(record[0])))
	}
	return s
}

func skip(r *csv.Reader) (s float64) {
	r.Read()
	return churn([]string{"other"})
}

func early(text string) {
	r := csv.NewReader(strings.NewReader("first\nthe second\n" + text))
	r.ReuseRecord = true
	record, _ := r.Read()
	a := skip(r)
	b := churn(record) // want "^$"
	fmt.Println(a, b)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	early(text)
}
