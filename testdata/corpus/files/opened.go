// Opened reads many small files through readers: in the loop itself, in helpers that defer, and through an opener.
package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

type station struct{ rows, warm int }

var stations = map[string]*station{}

func tally(path string) (err error) {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	records := csv.NewReader(f)
	records.Comma = ';'
	for { // want keyed
		record, err := records.Read()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", f.Name(), err)
		}
		degrees, err := strconv.ParseFloat(record[len(record)-1], 64)
		if err != nil {
			continue
		}
		s := stations[record[0]]
		if s == nil {
			s = new(station)
			stations[record[0]] = s
		}
		if s.rows++; degrees > 10 {
			s.warm++
		}
	}
}

func longest(path string) (int, error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	var in io.Reader = f
	if strings.HasSuffix(path, ".gz") {
		z, err := gzip.NewReader(f)
		if err != nil {
			return 0, err
		}
		defer z.Close()
		in = z
	}
	most, lines := 0, bufio.NewScanner(in)
	for lines.Scan() { // want reduce
		most = max(most, len(lines.Bytes()))
	}
	return most, lines.Err()
}

func open(path string) (io.ReadCloser, error) { return os.OpenFile(path, os.O_RDONLY, 0) }

func main() {
	names := append(scatter(), "absent", "tree", "tree/a/0/03.txt")
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	fmt.Fprintln(z, strings.Join(names, "\n"))
	z.Close()
	os.WriteFile("whole.gz", packed.Bytes(), 0o666)
	os.WriteFile("cut.gz", packed.Bytes()[:packed.Len()/2], 0o666)

	counts := map[string]int{}
	for _, name := range names { // want keyed
		f, err := os.Open(name)
		if err != nil {
			fmt.Println(err)
			continue
		}
		lines := bufio.NewScanner(f)
		for lines.Scan() { // want keyed
			key, _, _ := strings.Cut(lines.Text(), ";")
			counts[key]++
		}
		f.Close()
	}
	fmt.Println(counts)
	for _, name := range names { // want keyed+reduce
		if err := tally(name); err != nil {
			fmt.Println(err)
		}
	}
	for key := range counts {
		if s := stations[key]; s != nil {
			counts[key] = s.rows*1000 + s.warm
		}
	}
	fmt.Println(counts)
	for _, name := range append(names, "whole.gz", "cut.gz") { // want reduce
		n, err := longest(name)
		fmt.Println(name, n, err)
	}
	for _, name := range names { // want reduce
		in, err := open(name)
		if err != nil {
			continue
		}
		h := sha256.New()
		n, err := io.Copy(h, in)
		fmt.Printf("%x %d %v %v\n", h.Sum(nil), n, err, in.Close())
	}
	here := os.DirFS(".")
	for _, name := range append(names, "../outside") { // want reduce
		data, err := fs.ReadFile(here, name)
		fmt.Println(len(bytes.Fields(data)), cap(data), err)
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
