// A library's value has state that the script's statements do not show.
package main

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
)

func pairedLines(lines []string, text string) {
	others := strings.Lines(text)
	for _, line := range lines { // want serial "Print|others"
		for other := range others {
			fmt.Print(strings.ToUpper(line), other)
			break
		}
	}
}

func restOfLines(text string) {
	lines := strings.Lines(text)
	head := 0
	for line := range lines { // want serial `\blines\b`
		if head += len(strings.ToUpper(line)); head > len(text)/2 {
			break
		}
	}
	rest := 0
	for line := range lines { // want serial `\blines\b`
		rest += len(strings.ToUpper(line))
	}
	fmt.Println(head, rest)
}

func ownIterators(data []byte) {
	n := 0
	for line := range bytes.Lines(data) { // want reduce
		for field := range bytes.SplitSeq(line, []byte(";")) {
			n += len(bytes.ToUpper(field))
		}
	}
	fmt.Println(n)
}

func signed(lines []string) {
	mac := hmac.New(sha256.New, []byte("key"))
	for _, line := range lines { // want serial "Printf|mac"
		fmt.Printf("%x\n", mac.Sum([]byte(line)))
	}
}

func emptyButNotNil(lines []string) {
	var buf bytes.Buffer
	for _, line := range lines { // want reduce
		buf.Reset()
		if strings.Contains(line, "-") {
			buf.WriteString(line)
		}
		encoded, _ := json.Marshal(buf.Bytes())
		fmt.Println(string(encoded))
	}
}

func keptPatterns(lines []string) {
	patterns := []*regexp.Regexp{regexp.MustCompile("a")}
	for _, line := range lines { // want reduce
		if strings.HasSuffix(strings.ToUpper(line), ".55") || len(fmt.Sprint(line, line))%97 == 20 {
			patterns = append(patterns, regexp.MustCompile("a|ab"))
		}
	}
	distinct := map[*regexp.Regexp]bool{}
	for _, p := range patterns { // want keyed
		distinct[p] = true
	}
	fmt.Println(len(distinct))
}

func earlyKeys(in *bufio.Scanner) {
	groups := map[string][]int{}
	keys := maps.Keys(groups)
	for in.Scan() { // want keyed
		name, value, _ := strings.Cut(in.Text(), ";")
		groups[name] = append(groups[name], len(value))
	}
	fmt.Println(slices.Sorted(keys))
}

type station struct{ score float64 }

func blend(stations []*station) (total float64) {
	for i := range 200_000 {
		total = math.Sqrt(stations[i%len(stations)].score + total)
	}
	return total
}

func pointerKeys(in *bufio.Scanner) {
	stations := []*station{{}, {}, {}}
	groups := map[*station][]float64{} // want "groups is held whole.*key"
	for in.Scan() {                    // want keyed
		s := stations[len(in.Text())%3]
		groups[s] = append(groups[s], float64(len(in.Text())))
	}
	for s, values := range groups {
		score := 0.0
		for range 300 { // want ordered
			for _, x := range values {
				score += math.Sqrt(x)
			}
		}
		s.score = score
	}
	fmt.Println(blend(stations))
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	data = data[:min(len(data), 50_000)]
	text := string(data)
	lines := strings.Fields(text)
	pairedLines(lines, text)
	restOfLines(text)
	ownIterators(data)
	signed(lines)
	emptyButNotNil(lines)
	keptPatterns(lines)
	earlyKeys(bufio.NewScanner(strings.NewReader(text)))
	pointerKeys(bufio.NewScanner(strings.NewReader(text)))
}
