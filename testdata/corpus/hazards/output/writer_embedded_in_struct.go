// Two sinks embed a buffer. One has a Write of its own, which io.WriteString passes by.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

type plain struct {
	*bufio.Writer
	file *os.File
}

type counting struct {
	*bufio.Writer
	bytes int
}

func (c *counting) Write(p []byte) (int, error) {
	c.bytes += len(p)
	return len(p), nil
}

func main() {
	f, _ := os.Create("out")
	names, values := plain{bufio.NewWriter(f), f}, &counting{Writer: bufio.NewWriter(os.Stdout)}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		name, value, _ := strings.Cut(in.Text(), ";")
		fmt.Fprintln(names, strings.ToUpper(name), values.Buffered())
		fmt.Fprintln(values, value)
		io.WriteString(values, value)
	}
	names.Flush()
	values.Flush()
	fmt.Println(values.bytes, names.file.Close())
}
