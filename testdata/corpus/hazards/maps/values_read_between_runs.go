// A pointer that is looked up between two runs of the loop must see the rows of the second.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

type total struct{ rows, bytes int }

func main() {
	data, _ := io.ReadAll(os.Stdin)
	m := map[string]*total{} // want "before the map is full"
	var seen []*total
	for range 2 {
		in := bufio.NewScanner(strings.NewReader(string(data)))
		for in.Scan() { // want keyed
			station, text, _ := strings.Cut(in.Text(), ";")
			t := m[text]
			if t == nil {
				t = &total{}
				m[text] = t
			}
			t.rows++
			t.bytes += len(station)
		}
		for _, t := range m {
			seen = append(seen, t)
		}
	}
	rows := 0
	for _, t := range seen {
		rows += t.rows * t.bytes
	}
	fmt.Println(rows)
}
