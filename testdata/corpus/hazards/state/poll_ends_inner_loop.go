// For some rows only a deadline ends the inner loop, so its poll must stay.
//
//oracle:nothresholds
package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"time"
)

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Millisecond)
	defer cancel()
	steps := map[int]int{}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		n := 0
		for x := len(in.Text()) % 20; x != 1; x = (x*3 + 1) % 64 {
			if ctx.Err() != nil {
				fmt.Println("over")
				return
			}
			n++
		}
		steps[n]++
	}
	fmt.Println("over")
}
