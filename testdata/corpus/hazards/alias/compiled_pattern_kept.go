// A pattern that is compiled from a constant is kept, so each row needs its own.
package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
)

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

func main() {
	data, _ := io.ReadAll(os.Stdin)
	data = data[:min(len(data), 50_000)]
	text := string(data)
	lines := strings.Fields(text)
	keptPatterns(lines)
}
