// A map whose large values are read in part stays a real one, since a look-up that is a call would copy the whole value.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	letters := map[string][256]int{}                   // want "only a part is read"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		station, degrees, _ := strings.Cut(in.Text(), ";")
		counts := letters[station]
		counts[len(degrees)%256]++
		letters[station] = counts
	}
	total := 0
	for station := range letters {
		total += letters[station][4]
	}
	fmt.Println(len(letters), total)
}
