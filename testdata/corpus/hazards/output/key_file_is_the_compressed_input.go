// The input is compressed, and is emptied while its decompressor has read only a part.
//
//oracle:input none
package main

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func main() {
	packed, _ := os.Create("2.gz")
	z := gzip.NewWriter(packed)
	for i := range 4000 { // want ordered
		fmt.Fprintf(z, "%d;%x\n", i/700, sha256.Sum256([]byte(strconv.Itoa(i))))
	}
	z.Close()
	packed.Close()

	f, _ := os.Open("2.gz")
	r, _ := gzip.NewReader(f)
	in, outs := bufio.NewScanner(r), map[string]*os.File{}
	for in.Scan() { // want ordered
		key, hash, _ := strings.Cut(in.Text(), ";")
		if outs[key] == nil {
			outs[key], _ = os.Create(key + ".gz")
		}
		fmt.Println(key, hash[:min(len(hash), 4)])
	}
	fmt.Println(in.Err())
}
