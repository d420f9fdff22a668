// Good rows are printed and bad ones logged, perhaps to the same file. Prints are joined from one bad row to the next.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
)

func main() {
	log.SetFlags(0)
	f, _ := os.Open(os.Args[1])
	for in := bufio.NewScanner(f); in.Scan(); { // want ordered "writes of many rows are joined"
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, err := strconv.ParseUint(strings.Replace(cell, ".", "", 1), 10, 8)
		if err != nil {
			log.Println(name, err)
			continue
		}
		fmt.Println(name, v)
	}
}
