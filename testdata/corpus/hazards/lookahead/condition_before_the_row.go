// A loop's condition tests other things before it asks for a row.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

func firstRows(in *bufio.Scanner) {
	//makeparallel:require
	for n := 0; n < 500 && in.Scan(); n++ { // want ordered "leave"
		if strings.Contains(in.Text(), "-") {
			continue
		}
		fmt.Println(n, strings.ToUpper(in.Text()))
	}
	fmt.Println(in.Scan(), in.Text())
}

func bothSides(in *bufio.Scanner) {
	total, last := 0, ""
	for (last != "" || total == 0) && (total < 9000 && in.Scan()) && !strings.HasSuffix(in.Text(), ";24.9") { // want ordered "ordered: .*last" "ordered: .*total"
		last = strings.ToUpper(in.Text())
		total += len(last)
	}
	fmt.Println(total, last, in.Scan(), in.Text())
}

func firstValues(d *json.Decoder) {
	var sizes []int
	for len(sizes) < 300 && d.More() { // want ordered "ordered: .*sizes"
		var s string
		if d.Decode(&s) != nil {
			break
		}
		sizes = append(sizes, len(s))
	}
	fmt.Println(sizes, d.InputOffset())
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	firstRows(bufio.NewScanner(strings.NewReader(text)))
	bothSides(bufio.NewScanner(strings.NewReader(text)))
	firstValues(json.NewDecoder(strings.NewReader(`"` + strings.ReplaceAll(text, "\n", "\"\n\""))))
}
