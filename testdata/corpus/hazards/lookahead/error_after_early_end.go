// After a loop over compressed input ends early, Err or Close may report damage that only the buffer has reached.
package main

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"
)

func open() *os.File {
	f, _ := os.Open("short.gz")
	return f
}

// The error comes with the last bytes, so the scanner has it while rows are left.
func head(in *bufio.Scanner, limit int) {
	for in.Scan() { // want serial "damage|Err"
		fmt.Println(strings.ToUpper(in.Text()))
		if limit--; limit == 0 {
			break
		}
	}
	fmt.Println(in.Err())
}

func byValue(in *bufio.Scanner, limit int) {
	failure := in.Err
	for n := 0; n < limit && in.Scan(); n++ { // want serial "damage|Err"
		fmt.Println(strings.ToUpper(in.Text()))
	}
	fmt.Println(failure())
}

func abandon(in *bufio.Scanner) {
	defer func() { fmt.Println(recover(), in.Err()) }()
	for in.Scan() { // want serial "damage|Err"
		if fmt.Println(strings.ToUpper(in.Text())); strings.HasSuffix(in.Text(), "77") {
			panic("enough")
		}
	}
}

func find(in *bufio.Scanner, limit int) error {
	for in.Scan() { // want ordered "ordered: .*limit"
		fmt.Println(strings.ToUpper(in.Text()))
		if limit--; limit == 0 {
			return nil
		}
	}
	return in.Err()
}

func main() {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	io.Copy(w, os.Stdin)
	w.Close()
	os.WriteFile("short.gz", packed.Bytes()[:min(packed.Len()-9, 3000)], 0o666)
	for _, limit := range []int{1, 30, 200, 500} {
		if z, err := gzip.NewReader(open()); err == nil {
			head(bufio.NewScanner(z), limit)
		}
		if z, err := gzip.NewReader(open()); err == nil {
			fmt.Println(find(bufio.NewScanner(z), limit))
		}
		if z, err := gzip.NewReader(open()); err == nil {
			byValue(bufio.NewScanner(z), limit)
		}
		f := open()
		f.Seek(10, io.SeekStart)
		raw := flate.NewReader(f)
		lines := bufio.NewScanner(raw)
		for n := 0; lines.Scan(); n++ { // want serial `raw\.Close`
			if fmt.Println(strings.ToUpper(lines.Text())); n == limit {
				break
			}
		}
		fmt.Println(raw.Close())
	}
	if z, err := gzip.NewReader(open()); err == nil {
		abandon(bufio.NewScanner(z))
	}
}
