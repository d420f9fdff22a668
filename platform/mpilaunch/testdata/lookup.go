// Lookup reads a large table for each line, groups the lines by name, and sums them up.
package main

import (
	"bufio"
	"fmt"
	"hash/crc32"
	"os"
	"strings"
)

func main() {
	table := make([]int64, 1<<20)
	for i := 1; i < len(table); i++ {
		table[i] = table[i-1]*31 + int64(i)
	}
	f, _ := os.Open(os.Args[1])
	chains := map[string]int64{}
	var sum, mixed, least, most int64 = 0, 0, 1 << 62, -1 << 62
	for lines := bufio.NewScanner(f); lines.Scan(); {
		name, _, _ := strings.Cut(lines.Text(), ";")
		n := table[crc32.ChecksumIEEE(lines.Bytes())%(1<<20)]
		chains[name] = 3*chains[name] + n
		sum -= n
		mixed ^= n
		least = min(least, n|1<<40&^(1<<63))
		if n%1000 == 0 {
			most = max(most, n)
		}
	}
	fmt.Println(chains, sum, mixed, least, most)
}
