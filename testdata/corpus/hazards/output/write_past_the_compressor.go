// Some rows go straight to the file that the compressor writes to.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strconv"
)

func main() {
	input, _ := os.Open(os.Args[1])
	f, _ := os.Create("out.gz")
	z := gzip.NewWriter(f)
	outs, n := []io.Writer{z, z, z, f}, 0
	for in := bufio.NewScanner(input); in.Scan(); { // want ordered "gzip writers compress beside"
		for range 8 {
			n++
			fmt.Fprintf(z, "%x\n", sha256.Sum256([]byte(strconv.Itoa(n)+in.Text())))
		}
		fmt.Fprintln(outs[len(in.Text())%4], in.Text())
	}
	z.Close()
}
