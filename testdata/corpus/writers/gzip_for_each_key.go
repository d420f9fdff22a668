// One compressed file for each key, opened in the loop and closed by deferred calls.
//
//oracle:input weather stdin
package main

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"log"
	"os"
	"strings"
)

func main() {
	if err := run(); err != nil {
		log.SetFlags(0)
		log.Fatal(err)
	}
}

func run() error {
	outs := map[int]*gzip.Writer{}
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want ordered "gzip writers compress beside"
		name, value, ok := strings.Cut(in.Text(), ";")
		if !ok {
			fmt.Fprintln(os.Stderr, "no value in", len(name), "bytes")
			continue
		}
		w := outs[len(name)%4]
		if w == nil {
			f, err := os.Create(fmt.Sprintf("%d.gz", len(name)%4))
			if err != nil {
				return err
			}
			defer f.Close()
			w = gzip.NewWriter(f)
			defer w.Close()
			defer fmt.Fprintln(w, "the first was", name)
			outs[len(name)%4] = w
		}
		if _, err := fmt.Fprintf(w, "%s %x\n", value, sha256.Sum256(in.Bytes())); err != nil {
			return err
		}
	}
	return in.Err()
}
