// The body reads further lines itself, and leaves by label, goto and defer.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
)

func main() {
	in := bufio.NewScanner(os.Stdin)
	pairs := 0
rows:
	for in.Scan() { // want ordered "leave"
		line := in.Text()
		for _, c := range line {
			if c == '7' {
				continue rows
			}
		}
		if strings.Contains(line, "-") && in.Scan() {
			pairs++
			defer fmt.Println(line, in.Text())
		}
		if pairs == 200 {
			goto done
		}
	}
	fmt.Println("read to the end")
done:
	fmt.Println(pairs)
}
