// Two goroutines only read the map, but collecting it would be a write.
package main

import (
	"bufio"
	"fmt"
	"os"
	"sync"
)

func main() {
	seen := map[string]int{}                           // want "seen is held whole"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		seen[in.Text()]++
	}
	var group sync.WaitGroup
	n := 0
	group.Go(func() { n = len(seen) + seen["x"] })
	text := fmt.Sprint(seen)
	group.Wait()
	fmt.Println(n, text)
}
