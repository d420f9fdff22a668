// A file that prepare has read is not an os.File, so none is read ahead whose type, position or later use could show that.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Its reader is closed by the time that it is returned.
func closedEarly(path string) (*bufio.Reader, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return bufio.NewReader(f), nil
}

func main() {
	names := scatter()
	for _, name := range names { // want serial
		f, _ := os.Open(name)
		_, seeks := io.Reader(f).(io.Seeker)
		fmt.Println(seeks, f.Close())
	}
	for _, name := range names { // want serial
		f, _ := os.Open(name)
		fmt.Printf("%T %v\n", f, f.Close())
	}
	for _, name := range names { // want serial
		f, _ := os.Open(name)
		f.Seek(3, io.SeekStart)
		rest, _ := io.ReadAll(f)
		fmt.Println(len(rest), f.Close())
	}
	var kept []io.Reader
	for _, name := range names { // want serial
		f, _ := os.Open(name)
		kept = append(kept, f)
	}
	fmt.Printf("%T\n", kept[30])
	for _, name := range names { // want reduce
		in, _ := closedEarly(name)
		fmt.Println(in.ReadString('\n'))
	}
	for _, name := range names { // want reduce
		f, _ := os.Open(name)
		fmt.Println(f.Close(), f.Close())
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
