// The iterator of a map's keys is made before the map is filled.
package main

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

func earlyKeys(in *bufio.Scanner) {
	groups := map[string][]int{}
	keys := maps.Keys(groups)
	for in.Scan() { // want keyed
		name, value, _ := strings.Cut(in.Text(), ";")
		groups[name] = append(groups[name], len(value))
	}
	fmt.Println(slices.Sorted(keys))
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	data = data[:min(len(data), 50_000)]
	text := string(data)
	earlyKeys(bufio.NewScanner(strings.NewReader(text)))
}
