// The branches for a header and for a failed read are not in a stage, but what they change matters to it.
package main

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

type counter struct{ n, trail int }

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
	for d := json.NewDecoder(strings.NewReader(stream.String())); d.More(); { // want reduce
		var n int
		if err := d.Decode(&n); err != nil {
			bad++
			continue
		}
		fmt.Println(n, bad)
	}
}

func sharedByHeader(in *bufio.Scanner) {
	groups := map[int]*counter{}
	first := true
	for in.Scan() { // want ordered "ordered: .*groups"
		if first {
			first = false
			both := &counter{}
			groups[0], groups[1], groups[2] = both, both, both
			continue
		}
		key := len(in.Text()) % 5
		c := groups[key]
		if c == nil {
			c = &counter{}
			groups[key] = c
		}
		c.trail = c.trail*31 + len(in.Text())
	}
	fmt.Println(groups[0])
}

func nilByHeader(in *bufio.Scanner) {
	groups := map[int]*counter{}
	rows := 0
	defer func() { fmt.Println(recover() != nil, len(groups), rows) }()
	first := true
	for in.Scan() { // want ordered "ordered: .*groups" "ordered: .*rows"
		if first {
			first = false
			groups[20] = nil
			continue
		}
		key := len(in.Text())
		c, ok := groups[key]
		if !ok {
			c = &counter{}
			groups[key] = c
		}
		c.n++
		rows++
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	badRecords(text)
	badValues(text)
	sharedByHeader(bufio.NewScanner(strings.NewReader(text)))
	nilByHeader(bufio.NewScanner(strings.NewReader(text)))
}
