// Lookup reads a large table for each line, and groups the lines by name.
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
	for lines := bufio.NewScanner(f); lines.Scan(); {
		name, _, _ := strings.Cut(lines.Text(), ";")
		chains[name] = 3*chains[name] + table[crc32.ChecksumIEEE(lines.Bytes())%(1<<20)]
	}
	fmt.Println(chains)
}
