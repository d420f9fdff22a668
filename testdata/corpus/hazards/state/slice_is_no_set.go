// Each slice is searched for the key, but a repeated key still matters.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
)

func main() {
	var recent, counted, cleared []string
	var shifted []int
	hits := 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered+keyed "ordered: recent, shifted, hits and counted" "leave cleared"
		name, cell, _ := strings.Cut(in.Text(), ";")
		if strings.HasSuffix(cell, "7.7") {
			log.Print(len(cleared))
			cleared = nil
			continue
		}
		if !slices.Contains(cleared, name) {
			cleared = append(cleared, name)
		}
		if !slices.Contains(recent, name) {
			recent = append(recent, name)
			recent = recent[max(0, len(recent)-9):]
		}
		if !slices.Contains(shifted, len(name)) {
			shifted = append(shifted, len(name)^1)
		}
		if slices.Contains(counted, name) {
			hits++
		} else {
			counted = append(counted, name)
		}
	}
	fmt.Println(recent, len(shifted), counted, cleared, hits)
}
