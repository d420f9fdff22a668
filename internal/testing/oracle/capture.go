package oracle

import (
	"errors"
	"io"
	"os"
)

// A capture collects one of a program's output streams, through a pipe or in a file.
// A file costs far less, since a pipe wakes this process for each line.
type capture struct {
	path string
	file *os.File
	data []byte
}

func (c *capture) open(piped bool) (w io.Writer, err error) {
	if piped {
		return c, nil
	}
	c.file, err = os.Create(c.path)
	return c.file, err
}

// Write is bounded, so that a program that prints for ever is ended by a broken pipe.
func (c *capture) Write(data []byte) (int, error) {
	if len(c.data) > mostOutput {
		return 0, errors.New("no end to its output")
	}
	c.data = append(c.data, data...)
	return len(data), nil
}

func (c *capture) bytes() ([]byte, error) {
	if c.file == nil {
		return c.data, nil
	}
	return os.ReadFile(c.path)
}

func (c *capture) close() {
	if c.file != nil {
		c.file.Close()
		os.Remove(c.path)
	}
}
