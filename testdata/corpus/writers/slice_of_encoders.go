// Rows are dealt to a slice of JSON encoders, of which a flag says whether they compress.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

func main() {
	input, _ := os.Open(os.Args[1])
	var outs []*json.Encoder
	for i := range 3 {
		f, _ := os.Create(fmt.Sprint("part", i))
		defer f.Close()
		var w io.Writer = f
		if i != len(os.Args) {
			z := gzip.NewWriter(f)
			defer z.Close()
			w = z
		}
		b := bufio.NewWriter(w)
		defer b.Flush()
		outs = append(outs, json.NewEncoder(b))
	}
	for in := bufio.NewScanner(input); in.Scan(); { // want ordered "gzip writers compress beside"
		name, value, _ := strings.Cut(in.Text(), ";")
		outs[len(name)%3].Encode(map[string]string{name: value, "id": fmt.Sprintf("%x", sha256.Sum256(in.Bytes()))})
	}
}
