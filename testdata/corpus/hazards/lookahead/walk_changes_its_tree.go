// A walk's function makes, removes or rewrites what the walk has yet to list or read.
package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

func show(path string) {
	data, err := os.ReadFile(path)
	fmt.Println(path, sha256.Sum256(data), err)
}

func main() {
	scatter()
	filepath.WalkDir("tree", func(path string, e fs.DirEntry, err error) error {
		if show(path); filepath.Dir(path) == "tree/a/2" {
			os.Mkdir("tree/b/0/"+e.Name(), 0o777)
		}
		return err
	})
	filepath.WalkDir("tree", func(path string, e fs.DirEntry, err error) error {
		if show(path); filepath.Dir(path) == "tree/b/1" {
			os.WriteFile("tree/c/0/"+e.Name(), []byte(path), 0o666)
			os.RemoveAll("tree/b/2")
		}
		return nil
	})
	// This one was opened before, and grows while it is listed and read.
	out, _ := os.Create("tree/c/1/log.txt")
	filepath.Walk("tree", func(path string, info fs.FileInfo, err error) error { // want reduce
		if err != nil || info.IsDir() {
			return err
		}
		now, err := os.Stat(path)
		if err != nil {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		fmt.Fprintln(out, path, info.Size(), now.Size(), sha256.Sum256(data))
		return nil
	})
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
