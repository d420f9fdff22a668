// A hash or count under the reader is looked at before the input has ended, or depends on the sizes of the reads.
package main

import (
	"bufio"
	"crypto/md5"
	"fmt"
	"io"
	"os"
	"strings"
)

type counter struct {
	io.Reader
	bytes int
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += n
	return n, err
}

type calls struct {
	io.Reader
	n int
}

func (c *calls) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n++
	return n, err
}

type pieces struct{ n int }

func (w *pieces) Write(p []byte) (int, error) { w.n++; return len(p), nil }

var words int

func open() io.Reader {
	f, _ := os.Open(os.Args[1])
	return f
}

func inTheLoop() {
	in := &counter{Reader: open()}
	lines := bufio.NewScanner(in)
	for lines.Scan() { // want serial
		words += len(strings.Fields(lines.Text())) + in.bytes
	}
}

func afterBreak() {
	h := md5.New()
	lines := bufio.NewScanner(io.TeeReader(open(), h))
	for lines.Scan() { // want serial
		if words += len(strings.Fields(lines.Text())); strings.HasSuffix(lines.Text(), "7.7") {
			break
		}
	}
	if lines.Err() == nil {
		fmt.Printf("%x\n", h.Sum(nil))
	}
}

func errorIgnored() {
	in := &counter{Reader: open()}
	lines := bufio.NewScanner(in)
	for lines.Scan() { // want serial
		words += len(strings.Fields(lines.Text()))
	}
	fmt.Println(in.bytes)
}

// The second file is read to its end, but the first was not.
func sharedByFiles() {
	h := md5.New()
files:
	for i := range 2 {
		lines := bufio.NewScanner(io.TeeReader(open(), h))
		for lines.Scan() { // want serial
			if words += len(strings.Fields(lines.Text())); i == 0 && strings.HasSuffix(lines.Text(), "7.7") {
				continue files
			}
		}
		if lines.Err() == nil {
			fmt.Printf("%x\n", h.Sum(nil))
		}
	}
}

func bySizes() {
	c, w, h := &calls{Reader: open()}, new(pieces), md5.New()
	first := bufio.NewScanner(c)
	for first.Scan() { // want serial
		words += len(strings.Fields(first.Text()))
	}
	if first.Err() != nil {
		return
	}
	second := bufio.NewScanner(io.TeeReader(open(), w))
	for second.Scan() { // want serial
		words += len(strings.Fields(second.Text()))
	}
	if second.Err() != nil {
		return
	}
	third := bufio.NewScanner(io.TeeReader(open(), io.MultiWriter(h, h)))
	for third.Scan() { // want serial
		words += len(strings.Fields(third.Text()))
	}
	if third.Err() == nil {
		fmt.Printf("%d %d %x\n", c.n, w.n, h.Sum(nil))
	}
}

func main() {
	inTheLoop()
	afterBreak()
	errorIgnored()
	sharedByFiles()
	bySizes()
	fmt.Println(words)
}

//oracle:input weather arg
