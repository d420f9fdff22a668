// Moves cursors that it also measures, reads after the loop, moves twice in a turn, or whose bytes it changes.
package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
)

func main() {
	raw, _ := io.ReadAll(os.Stdin)
	counts := map[string]int{}
	for left := string(raw); left != ""; { // want serial
		var row string
		row, left, _ = strings.Cut(left, "\n")
		counts[strings.ToUpper(row)] += len(left)
	}
	left := string(raw)
	for left != "" { // want serial
		var row string
		row, left, _ = strings.Cut(left, "\n")
		if counts[strings.ToUpper(row)]++; len(counts)%7 == 0 {
			break
		}
	}
	fmt.Println(len(left))
	for left := string(raw); left != ""; { // want serial
		row, rest, _ := strings.Cut(left, "\n")
		if strings.HasSuffix(row, "1") {
			_, rest, _ = strings.Cut(rest, "\n")
		}
		counts[strings.ToUpper(row)]++
		left = rest
	}
	for data, n := raw, 0; len(data) > 0; n++ { // want serial
		row, rest, _ := bytes.Cut(data, []byte{'\n'})
		counts[strings.ToUpper(string(row))]++
		raw[min(len(raw)-1, 30*n)], data = '#', rest
	}
	for pending, n := bytes.NewBuffer(raw), 0; n < 500; n++ { // want serial
		row, _ := pending.ReadString('\n')
		if counts[strings.ToUpper(row)]++; strings.HasSuffix(row, "3\n") {
			pending.WriteString("again\n")
		}
	}
	fmt.Println(counts)
}
