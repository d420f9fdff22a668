// A decompressor is reset through an interface, so the runtime must not go back to its first input.
package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"
)

func input() string {
	data, _ := io.ReadAll(os.Stdin)
	return string(data[:min(len(data), 50_000)])
}

func pack(text string) io.Reader {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	io.WriteString(w, text)
	w.Close()
	return bytes.NewReader(packed.Bytes())
}

func main() {
	text := input()
	z, _ := gzip.NewReader(pack(strings.ToUpper(text)))
	var again interface{ Reset(io.Reader) error } = z
	again.Reset(pack(text))
	n := 0
	for in := bufio.NewScanner(z); in.Scan(); { // want reduce
		n += strings.Count(in.Text(), "a")
	}
	fmt.Printf("%d %T %v\n", n, z, z.Close())
}
