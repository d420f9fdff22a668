// The body of the range must not become a function of its own.
package main

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
)

func main() {
	seen := map[string]int{}                           // want "seen is held whole"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		seen[in.Text()]++
	}
	for range seen {
		pc, _, _, _ := runtime.Caller(0)
		name := runtime.FuncForPC(pc).Name()
		fmt.Println(name[len(name)-4:])
		break
	}
}
