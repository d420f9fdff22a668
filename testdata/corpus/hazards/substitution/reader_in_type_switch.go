// Readers go through type switches, assertions and comparisons, beside others that are not read ahead.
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

func input() string {
	data, _ := io.ReadAll(os.Stdin)
	return string(data[:min(len(data), 50_000)])
}

func kind(r any) string {
	switch r.(type) {
	case *bufio.Scanner:
		return "lines"
	case *csv.Reader:
		return "records"
	case *json.Decoder:
		return "values"
	}
	return "other"
}

func main() {
	text := input()
	in := bufio.NewScanner(strings.NewReader(text))
	all := []any{in, csv.NewReader(nil), json.NewDecoder(nil), bufio.NewReader(nil)}
	n := 0
	for again := all[0].(*bufio.Scanner); again.Scan(); { // want reduce
		n += len(strings.ToUpper(again.Text()))
	}
	fmt.Println(n, all[0] == any(in), kind(all[0]), kind(all[1]), kind(all[2]), kind(all[3]))
}
