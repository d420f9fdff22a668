// The bytes of a buffer that is reset for each row are kept, so they are all one slice.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
)

func collected(in *bufio.Scanner) {
	var buf bytes.Buffer
	var kept [][]byte
	buf.Grow(1 << 16)
	for in.Scan() { // want ordered "ordered: .*buf" "ordered: .*kept"
		buf.Reset()
		buf.WriteString(strings.ToUpper(in.Text()))
		kept = append(kept, buf.Bytes())
	}
	fmt.Printf("%q\n", kept)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	collected(bufio.NewScanner(strings.NewReader(text)))
}
