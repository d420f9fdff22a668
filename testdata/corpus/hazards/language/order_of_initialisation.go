// Computes a total in a package initialiser through an interface, before the factor it uses is initialised.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

type scorer interface{ score(string) int }
type byLength struct{}

func (byLength) score(s string) int { return len(s) + bonus }

var chosen scorer = byLength{}
var total = sum()
var bonus = len(os.Args)

func sum() (n int) {
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want serial
		n += chosen.score(strings.Split(sc.Text(), ";")[0])
	}
	return n
}

func main() { fmt.Println(total) }
