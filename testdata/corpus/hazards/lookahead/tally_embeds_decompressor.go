// A struct that embeds a gzip reader counts what passes in a Read of its own, which must not be passed by.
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

type embedding struct {
	io.Reader
	bytes int
}

func (c *embedding) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += n
	return n, err
}

type naming struct {
	Reader io.Reader
	bytes  int
}

func (c *naming) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += n
	return n, err
}

func embedded(packed []byte) {
	z, _ := gzip.NewReader(bytes.NewReader(packed))
	c, words := &embedding{Reader: z}, 0
	in := bufio.NewScanner(c)
	for in.Scan() { // want serial
		words += len(strings.Fields(in.Text()))
	}
	if in.Err() == nil {
		fmt.Println(words, c.bytes)
	}
}

func named(packed []byte) {
	z, _ := gzip.NewReader(bytes.NewReader(packed))
	c, words := &naming{Reader: z}, 0
	in := bufio.NewScanner(c)
	for in.Scan() { // want reduce
		words += len(strings.Fields(in.Text()))
	}
	if in.Err() == nil {
		fmt.Println(words, c.bytes)
	}
}

func main() {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	io.Copy(w, os.Stdin)
	w.Close()
	embedded(packed.Bytes())
	named(packed.Bytes())
}
