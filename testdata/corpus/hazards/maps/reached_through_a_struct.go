// A library finds the map in a struct, where it cannot be collected first.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
)

func main() {
	seen := map[string]int{}                           // want "seen is held whole"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		seen[in.Text()]++
	}
	text, _ := json.Marshal(struct{ Seen map[string]int }{seen})
	fmt.Println(string(text))
}
