// A keyed update uses variables that are named as builtins, and as the parts of a stage.
package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

type name string

func hiding(in *bufio.Scanner) {
	type key struct {
		first byte
		rest  [1]name
	}
	stage, scan, row, ahead, s := 1, 2, 3, 4, map[key]struct{ rows, out int }{}
	for in.Scan() { // want keyed "keyed: s"
		len, text := len(in.Text()), in.Text()+"ab"
		nil := key{text[1], [1]name{name(text[len/2:])[:1]}}
		slot := s[nil]
		slot.rows += stage + scan
		slot.out = slot.out*row + ahead + len
		s[nil] = slot
	}
	for _, k := range slices.SortedFunc(maps.Keys(s), func(a, b key) int { return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.rest[0], b.rest[0])) }) { // want reduce
		fmt.Println(k, s[k])
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	hiding(bufio.NewScanner(strings.NewReader(text)))
}
