// The loop asks how large the file has become, and goes on to another.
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
	f, _ := os.Create("out.gz")
	z := gzip.NewWriter(f)
	n := 0
	for in := bufio.NewScanner(input); in.Scan(); { // want ordered "gzip writers compress beside"
		for range 8 {
			n++
			fmt.Fprintf(z, "%x\n", sha256.Sum256([]byte(strconv.Itoa(n)+in.Text())))
		}
		if n%200 == 0 {
			info, _ := f.Stat()
			if fmt.Println(info.Size()); info.Size() > 30000 {
				z.Close()
				f, _ = os.Create(fmt.Sprint(n, ".gz"))
				z.Reset(f)
			}
		}
	}
	z.Close()
}
