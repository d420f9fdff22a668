// The ways to find and open several files, some of them compressed.
//
//oracle:input pems arg
package main

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"io/ioutil"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

type both struct {
	io.Reader
	file *os.File
}

func (b both) Close() error { return b.file.Close() }

func open(path string) (io.ReadCloser, error) {
	if path == "-" {
		return ioutil.NopCloser(os.Stdin), nil
	}
	f, err := os.Open(path)
	if err != nil || filepath.Ext(path) != ".gz" {
		return f, err
	}
	z, err := gzip.NewReader(f)
	return both{z, f}, err
}

func add(flows map[string]int, line string) {
	if cells := strings.Split(line, ","); len(cells) > 2 {
		n, _ := strconv.Atoi(cells[2])
		flows[cells[1]] += n
	}
}

func walked(dir string, flows map[string]int) error {
	return filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		in, err := open(path)
		if err != nil {
			return err
		}
		defer in.Close()
		s := bufio.NewScanner(in)
		for s.Scan() { // want keyed
			add(flows, s.Text())
		}
		return s.Err()
	})
}

func oldWalk(dir string, flows map[string]int) error {
	return filepath.Walk(dir, func(path string, info os.FileInfo, err error) error { // want keyed
		if err != nil || !info.Mode().IsRegular() || !strings.HasSuffix(info.Name(), ".txt") {
			return err
		}
		data, err := ioutil.ReadFile(path)
		for _, line := range strings.Split(string(data), "\n") { // want keyed
			add(flows, line)
		}
		return err
	})
}

func listed(dir string, flows map[string]int) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			continue
		}
		f, err := os.Open(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		defer f.Close()
		var in io.Reader = bufio.NewReader(f)
		if magic, _ := in.(*bufio.Reader).Peek(2); string(magic) == "\x1f\x8b" {
			if in, err = gzip.NewReader(in); err != nil {
				return err
			}
		}
		for s := bufio.NewScanner(in); s.Scan(); { // want keyed
			add(flows, s.Text())
		}
	}
	return err
}

func joined(dir string, flows map[string]int) error {
	paths, err := filepath.Glob(dir + "/*.txt")
	var readers []io.Reader
	for _, path := range paths {
		if f, err := os.Open(path); err == nil {
			readers = append(readers, f)
		}
	}
	for s := bufio.NewScanner(io.MultiReader(readers...)); s.Scan(); { // want keyed
		add(flows, s.Text())
	}
	return err
}

func throughFS(dir string, flows map[string]int) error {
	tree := os.DirFS(dir)
	return fs.WalkDir(tree, ".", func(path string, d fs.DirEntry, err error) error { // want keyed
		if err != nil || d.IsDir() {
			return err
		}
		f, err := tree.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		for s := bufio.NewScanner(f); s.Scan(); { // want keyed
			add(flows, s.Text())
		}
		return nil
	})
}

func main() {
	for _, dir := range os.Args[1:] {
		flows := map[string]int{}
		fmt.Println(walked(dir, flows), flows)
		fmt.Println(oldWalk(dir, flows), flows)
		fmt.Println(listed(dir, flows), flows)
		fmt.Println(joined(dir, flows), flows)
		fmt.Println(throughFS(dir, flows), flows)
	}
}
