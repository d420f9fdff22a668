// Each row reads a whole file, which is missing for most.
package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
)

func missing(text string) {
	absent, paths := 0, map[bool]string{true: os.Getenv("INPUT")}
	for _, line := range strings.Fields(text[:len(text)/8]) { // want ordered "ordered: .*absent"
		data, err := os.ReadFile(paths[len(line)%10 == 5])
		if err != nil {
			absent++
			continue
		}
		fmt.Println(absent, bytes.Count(data, []byte(line)))
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	missing(text)
}
