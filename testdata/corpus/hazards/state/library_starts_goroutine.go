// Counts keys with four goroutines started by WaitGroup.Go that share a map under a mutex.
package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
)

func main() {
	data, _ := io.ReadAll(os.Stdin)
	lines := strings.Fields(string(data))
	counts := map[string]int{}
	var mu sync.Mutex
	var wg sync.WaitGroup
	for part := range slices.Chunk(lines, len(lines)/4+1) {
		wg.Go(func() {
			for _, line := range part { // want ordered
				key := strings.ToUpper(strings.Split(line, ".")[0])
				mu.Lock()
				counts[key]++
				mu.Unlock()
			}
		})
	}
	wg.Wait()
	total := 0
	for _, n := range counts {
		total += n
	}
	fmt.Println(len(counts), total)
}
