// Spelling finds, for each rare word, the nearest common one.
package main

import (
	"bufio"
	"fmt"
	"os"
	"sort"
	"strings"
)

var (
	freq       = make(map[string]int)
	prev, curr [64]int
)

func distance(a, b string) int {
	if len(b) >= len(prev) {
		return len(b)
	}
	for j := 0; j <= len(b); j++ {
		prev[j] = j
	}
	for i := 1; i <= len(a); i++ {
		curr[0] = i
		for j := 1; j <= len(b); j++ {
			cost := 1
			if a[i-1] == b[j-1] {
				cost = 0
			}
			curr[j] = min(prev[j]+1, curr[j-1]+1, prev[j-1]+cost)
		}
		prev = curr
	}
	return prev[len(b)]
}

func main() {
	f, _ := os.Open(os.Args[1])
	in := bufio.NewScanner(f)
	in.Split(bufio.ScanWords)
	seen := 0
	for in.Scan() { // want ordered
		freq[strings.Trim(strings.ToLower(in.Text()), ",.")]++
		if seen++; seen == 5000 {
			break
		}
	}
	words := make([]string, 0, len(freq))
	for w := range freq {
		words = append(words, w)
	}
	sort.Slice(words, func(i, j int) bool {
		if freq[words[i]] != freq[words[j]] {
			return freq[words[i]] > freq[words[j]]
		}
		return words[i] < words[j]
	})
	common, rare := words[:min(10, len(words)/2)], words[len(words)/2:]
	var sb strings.Builder
	for _, w := range rare { // want serial "stays serial: most of its work must be done in order"
		best, bestD := "", 1<<30
		for _, c := range common {
			if d := distance(w, c); d < bestD {
				best, bestD = c, d
			}
		}
		sb.WriteString(w + " -> " + best + "\n")
	}
	fmt.Print(sb.String())
}

//oracle:input text arg
