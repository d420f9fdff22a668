// The script's own goroutine rewrites a table that the loop only reads; channels keep it race-free.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	weights := map[int]int{}
	ask, done := make(chan int), make(chan bool)
	go func() {
		for size := range ask {
			weights[size]++
			done <- true
		}
	}()
	total := 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered "ordered: .*total"
		name, value, _ := strings.Cut(in.Text(), ";")
		total += weights[len(name)] * len(strings.ToUpper(value))
		if strings.HasSuffix(value, ".5") {
			ask <- len(name)
			<-done
		}
	}
	fmt.Println(total)
}
