// A closure captures the counter before the turn takes its row.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func captured(in *bufio.Reader) {
	var earlier []func() int
	total := 0
	for i := 0; ; i++ { // want serial "captur"
		earlier = append(earlier, func() int { return i })
		line, err := in.ReadString('\n')
		if err != nil {
			break
		}
		total += len(strings.ToUpper(line))
	}
	for _, f := range earlier {
		total = total*31 + f()
	}
	fmt.Println(total)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	captured(bufio.NewReader(strings.NewReader(text)))
}
