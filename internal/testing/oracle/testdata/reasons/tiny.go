// A loop that the script shows to be short gets no stage, unless one turn may take long.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

var days = []string{"Mon", "Tue", "Wed"}

func steps(n int) (count int) {
	for ; n > 1; count++ {
		n = n/2 + n%2*(n*5/2+2)
	}
	return count
}

func main() {
	var hours [24]int
	in := bufio.NewScanner(os.Stdin)
	in.Scan()
	column := map[string]int{}
	for i, name := range strings.Split(in.Text(), ",") { // want serial `too soon`
		column[strings.ToLower(name)] = i
	}
	for h := range 24 { // want serial `too soon`
		fmt.Printf("%02d %s\n", h, strings.Repeat("#", hours[h]))
	}
	for i, day := range days { // want serial `too soon`
		fmt.Println(day, hours[i])
	}
	top := os.Args
	for _, name := range top[:min(10, len(top))] { // want serial `too soon`
		fmt.Println(name, column[name])
	}
	for i := 0; i < min(10, len(top)); i++ { // want serial `too soon`
		fmt.Println(top[i])
	}
	grown := []string{"first"}
	grown = append(grown, top...)
	for _, name := range grown { // want reduce
		fmt.Println(name, column[name])
	}
	for _, name := range top[:8] { // want reduce
		fmt.Println(steps(column[name]))
	}
}
