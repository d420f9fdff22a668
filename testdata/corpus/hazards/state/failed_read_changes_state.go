// The branch for a failed read is not in the stage, but changes what the other rows read.
package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

func badRecords(text string) {
	r := csv.NewReader(strings.NewReader(strings.ReplaceAll(text, "9", ",")))
	bad, scale, header := 0, []int{1}, true
	for { // want ordered "ordered: .*header"
		record, err := r.Read()
		if err == io.EOF {
			break
		}
		if err != nil {
			bad++
			scale[0]++
			header = true
			continue
		}
		if header {
			header = false
			continue
		}
		fmt.Println(strings.ToUpper(record[0]), bad, scale[0])
	}
}

func badValues(text string) {
	var stream strings.Builder
	for i := range min(len(text), 500) {
		stream.WriteString([]string{"1 ", "22 ", "333 ", "4 ", "true "}[int(text[i])%5])
	}
	bad := 0
	for d := json.NewDecoder(strings.NewReader(stream.String())); d.More(); { // want ordered
		var n int
		if err := d.Decode(&n); err != nil {
			bad++
			continue
		}
		fmt.Println(n, bad)
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	badRecords(text)
	badValues(text)
}
