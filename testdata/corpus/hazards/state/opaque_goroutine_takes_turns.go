// Has a library that cannot be followed start a goroutine, which takes turns with the loop over channels that it captured.
//
//oracle:nothresholds
package main

import (
	"bufio"
	"context"
	"fmt"
	"hash/crc32"
	"os"
)

func main() {
	var table [7]int
	ask, done := make(chan int), make(chan bool)
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	context.AfterFunc(ctx, func() {
		for n := range ask {
			table[n%7]++
			done <- true
		}
	})
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		n := int(crc32.ChecksumIEEE(in.Bytes()) % 1000)
		if n%11 == 0 {
			ask <- n
			<-done
		}
		fmt.Println(table[n%7] * n)
	}
}
