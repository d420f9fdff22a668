// The loop stops early; what follows reads on from the same reader, then from the file under it.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func main() {
	in := bufio.NewScanner(os.Stdin)
	n := 0
	for in.Scan() { // want serial `io\.ReadAll`
		if n++; n > 3000 && strings.HasSuffix(in.Text(), ".5") {
			break
		}
	}
	in.Scan()
	fmt.Println(n, in.Text())
	rest, _ := io.ReadAll(os.Stdin)
	fmt.Println(len(rest))
}
