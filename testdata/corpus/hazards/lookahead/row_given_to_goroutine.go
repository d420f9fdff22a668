// A helper gives a part of the row's string to a goroutine, which reads it after the loop.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
)

func sumLater(wg *sync.WaitGroup, gate chan bool, sum *int, s string) {
	wg.Add(1)
	go func() {
		defer wg.Done()
		<-gate
		for _, r := range s {
			*sum += int(r)
		}
	}()
}

func spawned(in *bufio.Scanner) {
	var wg sync.WaitGroup
	gate, sums, n := make(chan bool), make([]int, 100), 0
	for in.Scan() { // want ordered "ordered: .*sumLater"
		if name, _, _ := strings.Cut(in.Text(), ";"); len(fmt.Sprint(name, n))%2 == 0 && n < len(sums) {
			sumLater(&wg, gate, &sums[n], name)
			n++
		}
	}
	close(gate)
	wg.Wait()
	fmt.Println(sums)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	spawned(bufio.NewScanner(strings.NewReader(text)))
}
