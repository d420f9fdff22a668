// Work behind a cache goes by a number or a table whose size no estimate knows. It must not be done for every row.
package main

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
)

var (
	rounds = 1<<21 + len(os.Args)
	table  = make([]int, rounds)
)

func counted(in *bufio.Scanner) {
	cache := map[int]int{}
	for in.Scan() { // want keyed
		key := len(strings.ToUpper(in.Text())) % 3
		if _, ok := cache[key]; !ok {
			x := 1.0
			for range 1<<21 + key {
				x = math.Sqrt(x) + 2
			}
			cache[key] = int(x * 100)
		}
	}
	fmt.Println(cache)
}

func allocated(in *bufio.Scanner) {
	cache := map[int]int{}
	for in.Scan() { // want ordered
		key := len(strings.ToUpper(in.Text())) % 3
		if _, ok := cache[key]; !ok {
			room := make([]byte, 1<<22+key)
			room[key] = 1
			cache[key] = len(room) + int(room[0])
		}
	}
	fmt.Println(cache)
}

func search(key int) (found int) {
	for i, v := range table {
		found += (i ^ v) & key
	}
	return found
}

func searched(in *bufio.Scanner) {
	cache := map[int]int{}
	for in.Scan() { // want keyed
		key := len(strings.ToUpper(in.Text())) % 3
		if _, ok := cache[key]; ok {
			continue
		}
		cache[key] = search(key)
	}
	fmt.Println(cache)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	lines := func() *bufio.Scanner { return bufio.NewScanner(strings.NewReader(string(data))) }
	counted(lines())
	allocated(lines())
	searched(lines())
}
