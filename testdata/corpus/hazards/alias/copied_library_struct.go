// A big.Int that is copied by value shares its digits with the original.
package main

import (
	"bufio"
	"fmt"
	"io"
	"math/big"
	"os"
	"strings"
)

func copied(in *bufio.Scanner) {
	var base big.Int
	base.SetInt64(1000)
	base.Mul(&base, &base)
	for in.Scan() { // want ordered "ordered: .*v\\b"
		v := base
		v.Add(&v, big.NewInt(int64(len(strings.ToUpper(in.Text())))))
		fmt.Println(v.String())
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	copied(bufio.NewScanner(strings.NewReader(text)))
}
