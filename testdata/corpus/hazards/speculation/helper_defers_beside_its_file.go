// A helper that opens a file defers more than closing it, and that must still run when its commit panics.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
)

var (
	lengths = make([]int, 300)
	total   int
)

func measure(path string) {
	f, _ := os.Open(path)
	defer f.Close()
	done := false
	defer func() {
		if !done {
			fmt.Println("failed in", path)
		}
	}()
	lines := bufio.NewScanner(f)
	for lines.Scan() { // want ordered
		lengths[total] = len(lines.Text())
		total++
	}
	done = true
}

func main() {
	for _, name := range scatter() { // want serial
		measure(name)
	}
}

// scatter writes the input's lines to many small files below tree, with some that are empty, and returns their names.
func scatter() (names []string) {
	text, _ := os.ReadFile(os.Getenv("INPUT"))
	lines := bytes.SplitAfter(text, []byte("\n"))
	for i := range 48 {
		name := fmt.Sprintf("tree/%c/%d/%02d.txt", 'a'+i/16, i%3, i)
		os.MkdirAll(filepath.Dir(name), 0o777)
		n := min(len(lines), i%7*4)
		os.WriteFile(name, bytes.Join(lines[:n], nil), 0o666)
		lines, names = lines[n:], append(names, name)
	}
	return names
}
