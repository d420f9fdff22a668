// Takes rows from text in memory, in each of the usual ways.
package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

func add(sums map[string]float64, row string) {
	name, text, _ := strings.Cut(row, ";")
	v, _ := strconv.ParseFloat(text, 64)
	sums[name] += v
}

func main() {
	raw, _ := io.ReadAll(os.Stdin)
	sums := map[string]float64{}
	for left := string(raw); left != ""; { // want keyed
		var row string
		row, left, _ = strings.Cut(left, "\n")
		add(sums, row)
	}
	for data := raw; len(data) > 0; { // want keyed
		end := bytes.IndexByte(data, '\n')
		if end < 0 {
			add(sums, string(data))
			break
		}
		add(sums, string(data[:end]))
		data = data[end+1:]
	}
	rest, size := raw, 0
	for n := 1; ; n++ { // want ordered
		row, after, found := bytes.Cut(rest, []byte("\n"))
		if rest = after; !found {
			break
		}
		if size += len(bytes.ToUpper(row)); size > 9000 {
			fmt.Println("stopped at", n)
			break
		}
	}
	for pending := bytes.NewBuffer(raw); ; { // want keyed
		row, err := pending.ReadString('\n')
		if add(sums, strings.TrimSpace(row)); err != nil {
			break
		}
	}
	fmt.Println(sums)
}
