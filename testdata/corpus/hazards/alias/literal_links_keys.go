// Tallies twice with one helper; the second map is a literal that gives two keys the first map's record.
package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

type stat struct{ sum float64 }

func tally(m map[bool]*stat, lines []string) {
	for _, line := range lines { // want ordered
		v, _ := strconv.ParseFloat(strings.Split(line, ";")[1], 64)
		k := v > 10
		s := m[k]
		if s == nil {
			s = &stat{}
			m[k] = s
		}
		s.sum += v
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	lines := strings.Fields(string(data))
	first := map[bool]*stat{}
	tally(first, lines)
	both := map[bool]*stat{true: first[true], false: first[true]}
	tally(both, lines)
	fmt.Println(both[true].sum)
}
