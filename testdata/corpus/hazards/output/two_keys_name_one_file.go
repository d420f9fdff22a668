// Two compressors share a file: by its name, and by one *os.File.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
)

func main() {
	input, _ := os.Open(os.Args[1])
	shared, _ := os.Create("shared.gz")

	outs, n := map[int]*gzip.Writer{}, 0
	for in := bufio.NewScanner(input); in.Scan(); { // want ordered "gzip writers compress beside"
		key := len(in.Text()) % 5
		z := outs[key]
		if z == nil {
			f := shared
			if key < 3 {
				f, _ = os.OpenFile(fmt.Sprint(key%2, ".gz"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
			}
			z = gzip.NewWriter(f)
			defer z.Close()
			outs[key] = z
		}
		for range 8 {
			n++
			fmt.Fprintf(z, "%x\n", sha256.Sum256([]byte(strconv.Itoa(n)+in.Text())))
		}
	}
}
