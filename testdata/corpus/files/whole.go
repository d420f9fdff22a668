// Whole reads each file of a folder in one call. One loop also names the file that it is writing,
// and another rewrites a file that it will read later.
package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func words(path string) (int, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	return len(strings.Fields(string(data))), nil
}

func main() {
	paths, _ := filepath.Glob(filepath.Join(os.Args[1], "*"))
	out, _ := os.Create("sums.txt")
	for _, path := range append(paths, "sums.txt", "absent", os.Args[1], "sums.txt") { // want reduce
		data, err := os.ReadFile(path)
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Fprintf(out, "%x %s\n", sha256.Sum256(data), filepath.Base(path))
	}
	total := 0
	for _, path := range paths { // want reduce "reduce: total"
		n, err := words(path)
		if err != nil {
			panic(err)
		}
		total += n
	}
	os.WriteFile("last.txt", []byte("none"), 0o666)
	for _, path := range append(paths, "last.txt") { // want serial
		data, _ := os.ReadFile(path)
		fmt.Println(total, sha256.Sum256(data))
		os.WriteFile("last.txt", []byte(path), 0o666)
	}
}

//oracle:input pems arg
