// Sums the lengths of names, each kept in a local that a helper sets through a pointer.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func set(p *string, s string) { *p = s }

func main() {
	n := 0
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want reduce
		name := "?"
		set(&name, strings.Split(sc.Text(), ";")[0])
		n += len(name)
	}
	fmt.Println(n)
}
