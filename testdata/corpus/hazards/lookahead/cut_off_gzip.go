// A cut-off gzip file ends in a partial line, whose length depends on the decompressor.
package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"
)

func main() {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	io.Copy(w, os.Stdin)
	w.Close()
	for cut := range min(40, packed.Len()) {
		os.WriteFile("cut.gz", packed.Bytes()[:packed.Len()-cut], 0o666)
		f, _ := os.Open("cut.gz")
		if z, err := gzip.NewReader(f); err == nil {
			letters, last := 0, ""
			in := bufio.NewScanner(z)
			for in.Scan() { // want reduce
				last = strings.ToUpper(in.Text())
				letters += len(last)
			}
			fmt.Printf("%d %q %v\n", letters, last, in.Err())
		}
		f.Close()
	}
}
