// Words prints the 25 commonest words of standard input.
package main

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

func main() {
	counts := make(map[string]int)
	in := bufio.NewScanner(os.Stdin)
	in.Split(bufio.ScanWords)
	for in.Scan() { // want keyed
		counts[strings.ToLower(strings.Trim(in.Text(), ".,;:!?"))]++
	}
	words := slices.Collect(maps.Keys(counts))
	slices.SortFunc(words, func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
	for _, w := range words[:min(25, len(words))] { // want serial
		fmt.Println(counts[w], w)
	}
}

//oracle:input text stdin
