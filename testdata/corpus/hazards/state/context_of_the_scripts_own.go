// Wraps a context of its own, which counts how often it is asked, in one of the library's.
package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
)

type budget struct {
	context.Context
	left int
}

func (b *budget) Err() error {
	if b.left--; b.left < 0 {
		return context.Canceled
	}
	return nil
}

func main() {
	ctx := context.WithValue(&budget{context.Background(), 77}, "job", 1)
	counts := map[string]int{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		if ctx.Err() != nil {
			break
		}
		counts[strings.ToUpper(strings.Split(in.Text(), ";")[0])]++
	}
	fmt.Println(counts)
}
