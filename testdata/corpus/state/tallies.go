// Integer counts at places that the row picks. A short row panics.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

type band struct{ rows, letters, warm int }

func main() {
	var edges [256]int
	var grid [8][8]uint8
	bands := make([]band, 21)
	nested := [][]int32{make([]int32, 4), make([]int32, 4)}
	known := map[bool]*band{true: {}, false: {}}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(cell, 64)
		edges[cell[0]]++
		edges[len(name)%256]--
		edges[0] += 2
		grid[len(name)%8][len(cell)%8] -= 3
		i := min(max(int(v)/10+10, 0), 20)
		bands[i].rows++
		bands[i].letters += len(name)
		known[v > 0].warm++
		for _, word := range strings.Fields(name) {
			nested[strings.Count(word, "a")%2][len(word)%4]++
		}
	}
	fmt.Println(edges, grid, bands, nested, *known[true], *known[false])
}
