// An empty buffer lends nil until it has been used, and JSON shows the difference.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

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

func main() {
	data, _ := io.ReadAll(os.Stdin)
	data = data[:min(len(data), 50_000)]
	text := string(data)
	lines := strings.Fields(text)
	emptyButNotNil(lines)
}
