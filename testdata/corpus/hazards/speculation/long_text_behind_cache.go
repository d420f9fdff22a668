// Work behind a cache goes through a long string that is the same for every row, or turns in a way that nothing counts.
// It must not be done for every row.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

var table = make([]int, 1<<21+len(os.Args))

func weigh(text string, key int) (weight int) {
	for _, c := range text {
		weight += int(c) & key
	}
	return weight
}

func spelt(in *bufio.Scanner, text string) {
	cache := map[int]int{}
	for in.Scan() { // want keyed
		key := len(strings.ToUpper(in.Text())) % 3
		if _, ok := cache[key]; !ok {
			cache[key] = weigh(text, key)
		}
	}
	fmt.Println(cache)
}

func skim(key int) (found int) {
	for n := len(table); n > 0 && found >= 0; n-- {
		found += n & key
	}
	return found
}

func skimmed(in *bufio.Scanner) {
	cache := map[int]int{}
	for in.Scan() { // want keyed
		key := len(strings.ToUpper(in.Text())) % 3
		if _, ok := cache[key]; !ok {
			cache[key] = skim(key)
		}
	}
	fmt.Println(cache)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	lines := func() *bufio.Scanner { return bufio.NewScanner(strings.NewReader(string(data))) }
	spelt(lines(), strings.Repeat("abc", 1<<20))
	skimmed(lines())
}
