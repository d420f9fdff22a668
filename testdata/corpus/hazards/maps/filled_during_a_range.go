// The loop that fills the map runs inside a range over it, which must still come to the keys that were there before.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	seen := map[string]int{"#a": 1, "#b": 2, "#c": 3} // want "seen stays in partitions"
	in, sum := bufio.NewScanner(os.Stdin), 0
	for key, n := range seen {
		if strings.HasPrefix(key, "#") {
			sum += n
		}
		for in.Scan() { // want keyed
			seen["line "+in.Text()]++
		}
	}
	fmt.Println(sum, len(seen))
}
