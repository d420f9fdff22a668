// The script prints the type of its reader, which must be the standard one.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	in := bufio.NewScanner(os.Stdin)
	fmt.Printf("%d%% through a %T\n", 100, in)
	n := 0
	for in.Scan() { // want reduce
		n += len(strings.ToUpper(in.Text()))
	}
	fmt.Println(n)
}
