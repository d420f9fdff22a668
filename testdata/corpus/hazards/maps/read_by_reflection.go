// Reflection keeps the map, and reads it later.
package main

import (
	"bufio"
	"fmt"
	"os"
	"reflect"
)

func main() {
	seen := map[string]int{}                           // want "seen is held whole"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		seen[in.Text()]++
	}
	v := reflect.ValueOf(seen)
	seen["later"] = 1
	fmt.Println(v.Len())
}
