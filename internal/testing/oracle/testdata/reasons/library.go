// All the work is done by libraries, and by a callback of one.
package main

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
)

func main() {
	sizes := map[string]int{}
	regexp.MustCompile(`\w+`).ReplaceAllStringFunc(os.Args[1], func(word string) string { // want `ReplaceAllStringFunc calls the function that it is given`
		sizes[strings.ToLower(word)]++
		return word
	})
	fmt.Println(sizes)
	w := gzip.NewWriter(os.Stdout)
	io.Copy(w, os.Stdin) // want `work that a library does stays as written.*io.Copy \(main.go:21\)`
	w.Close()
}
