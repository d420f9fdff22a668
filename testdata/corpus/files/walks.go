// Walks does its work in the functions of the three walks, which skip, stop and fail.
package main

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

var words int

func count(path string, info os.FileInfo, err error) error {
	if err != nil || info.IsDir() {
		return err
	}
	data, err := os.ReadFile(path)
	words += len(bytes.Fields(data)) + int(info.Size())
	return err
}

func main() {
	scatter()
	os.Symlink("absent", "tree/c/2/zz.txt")
	err := filepath.WalkDir("tree", func(path string, e fs.DirEntry, err error) error { // want reduce
		switch {
		case err != nil:
			return err
		case path == "tree/a/1" || e.Name() == "20.txt":
			return filepath.SkipDir
		case e.IsDir():
			return nil
		}
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() {
			if err := f.Close(); err != nil {
				fmt.Println(err)
			}
		}()
		info, err := e.Info()
		if err != nil {
			return err
		} else if info.Size() > 300 {
			f.Close()
		}
		table, err := csv.NewReader(f).ReadAll()
		fmt.Println(path, info.Size(), len(table), err)
		return nil
	})
	fmt.Println(err)
	for _, root := range []string{"tree/b", "absent", "tree/a/1/01.txt", "./tree/"} {
		err := filepath.Walk(root, count) // want reduce
		fmt.Println(words, err)
	}
	tree, counts := os.DirFS("tree"), map[string]int{}
	err = fs.WalkDir(tree, ".", func(path string, e fs.DirEntry, err error) error { // want keyed
		if path == "c/1/40.txt" {
			return fs.SkipAll
		} else if err != nil || e.IsDir() {
			return err
		}
		f, err := tree.Open(path)
		if err != nil {
			return errors.New("cannot open " + path)
		}
		defer f.Close()
		lines := bufio.NewScanner(f)
		for lines.Scan() { // want keyed
			counts[strings.Split(lines.Text(), ";")[0]]++
		}
		return lines.Err()
	})
	fmt.Println(counts, err, os.Remove("tree/c/2/zz.txt"))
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
