// A conversion that ignores tags gives the map a type that the runtime would not know it by.
package main

import (
	"bufio"
	"fmt"
	"os"
)

type plain = struct{ N int }

type tagged = struct {
	N int `json:"n"`
}

func main() {
	seen := map[string]plain{}                         // want "seen is held whole"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		seen[in.Text()] = plain{1}
	}
	fmt.Println(len(map[string]tagged(seen)))
}
