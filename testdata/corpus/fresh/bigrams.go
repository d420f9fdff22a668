// Bigrams prints the commonest pairs of words.
package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"
)

type Counter[K comparable] struct {
	counts map[K]int
	total  int
}

func NewCounter[K comparable]() *Counter[K] { return &Counter[K]{counts: make(map[K]int)} }

func (c *Counter[K]) Add(k K) {
	c.counts[k]++
	c.total++
}

var stop = map[string]struct{}{"milo": {}, "kalo": {}}

func stem(w string) string {
	r := []rune(strings.ToLower(w))
	if len(r) > 4 {
		r = r[:4]
	}
	return string(r)
}

func tokens(line string) (out []string) {
	for _, w := range strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsLetter(r) }) {
		w = stem(w)
		if _, skip := stop[w]; !skip {
			out = append(out, w)
		}
	}
	return
}

func main() {
	data, err := os.ReadFile(os.Args[1])
	if err != nil {
		fmt.Println(err)
		return
	}
	pairs := NewCounter[[2]string]()
	for line := range strings.Lines(string(data)) { // want keyed+reduce "keyed: c.counts"
		words := tokens(line)
		for i := 1; i < len(words); i++ {
			pairs.Add([2]string{words[i-1], words[i]})
		}
	}
	var keys [][2]string
	for k := range pairs.counts {
		keys = append(keys, k)
	}
	slices.SortFunc(keys, func(a, b [2]string) int {
		return cmp.Or(pairs.counts[b]-pairs.counts[a], cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1]))
	})
	for _, k := range keys[:min(20, len(keys))] { // want serial
		fmt.Printf("%-12s %-12s %.4f%%\n", k[0], k[1], 100*float64(pairs.counts[k])/float64(pairs.total))
	}
}

//oracle:input text arg
