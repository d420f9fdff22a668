// Some rows are put back in a queue that began empty, and that is read through a Read which counts.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

type source struct{ file *os.File }

type nested struct {
	from  *source
	bytes int
}

func (c *nested) Read(p []byte) (int, error) {
	n, err := c.from.file.Read(p)
	c.bytes += n
	return n, err
}

type buffered struct {
	from  bufio.Reader
	bytes int
}

func (c *buffered) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	c.bytes += n
	return n, err
}

func throughStruct(rows []byte) {
	out, _ := os.Create("first")
	out.Write(rows)
	queue, _ := os.Open("first")
	n := 0
	in := bufio.NewScanner(&nested{from: &source{queue}})
	for in.Scan() { // want serial
		n++
		if name, _, ok := strings.Cut(in.Text(), ";"); ok {
			fmt.Fprintln(out, name)
		}
	}
	fmt.Println(n)
}

func throughValue(rows []byte) {
	out, _ := os.Create("second")
	out.Write(rows)
	queue, _ := os.Open("second")
	c, n := &buffered{}, 0
	c.from.Reset(queue)
	in := bufio.NewScanner(c)
	for in.Scan() { // want reduce
		n++
		if name, _, ok := strings.Cut(in.Text(), ";"); ok {
			fmt.Fprintln(out, name)
		}
	}
	fmt.Println(n)
}

func main() {
	rows, _ := io.ReadAll(os.Stdin)
	throughStruct(rows)
	throughValue(rows)
}
