// A report changes the record that it logs, and the row goes on with that.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"
)

func main() {
	log.SetFlags(0)
	f, _ := os.Open(os.Args[1])
	counts := map[string]int{}
	for in := bufio.NewScanner(f); in.Scan(); { // want keyed
		cells := strings.Split(in.Text()+";", ";")
		if _, err := strconv.ParseUint(strings.Replace(cells[1], ".", "", 1), 10, 8); err != nil {
			log.Println("before", cells)
			slices.Reverse(cells)
			log.Println("after", cells)
		}
		counts[cells[0]]++
	}
	fmt.Println(counts)
}
