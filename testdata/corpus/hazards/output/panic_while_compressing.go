// The commit panics, and a call that the loop deferred closes the file under the compressor.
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
	var z *gzip.Writer
	left, n := make([]int, 2000), 0
	for in := bufio.NewScanner(input); in.Scan(); { // want ordered "gzip writers compress beside"
		if n == 8 {
			f, _ := os.Create("out.gz")
			defer f.Close()
			z = gzip.NewWriter(f)
		}
		for range 8 {
			if n++; z != nil {
				fmt.Fprintf(z, "%x\n", sha256.Sum256([]byte(strconv.Itoa(n)+in.Text())))
			}
		}
		left[n]++
	}
}
