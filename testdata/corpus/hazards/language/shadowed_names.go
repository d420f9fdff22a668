// The script's own names are the ones that generated code might want.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"
)

type chunk struct{ par, runtime, row, env int }

func len(s string) int { return utf8.RuneCountInString(s) }

func main() {
	var scan, batch, tmp1 chunk
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
		min, err, _ := strings.Cut(in.Text(), ";")
		nil := len(min)
		scan.par += nil
		batch.row += len(err)
		tmp1.env ^= nil << (len(err) % 5)
	}
	fmt.Printf("%#v %T %v\n", scan, batch, tmp1)
}
