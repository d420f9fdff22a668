// A local type has the name of its function's parameter.
package main

import (
	"fmt"
	"io"
	"os"
	"strings"
)

func shadowing(stats []string) {
	if lines := stats; len(lines) > 0 {
		type stats struct{ name string }
		var all []stats
		for _, line := range lines { // want serial "stats"
			all = append(all, stats{strings.ToUpper(line)})
		}
		fmt.Println(all)
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	lines := strings.Fields(text)
	shadowing(lines)
}
