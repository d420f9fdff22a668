// A buffered and a direct writer share standard output, and an exit loses what was not flushed.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func main() {
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	n := 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); n++ { // want ordered "ordered: .*output"
		name, value, _ := strings.Cut(in.Text(), ";")
		x, _ := strconv.ParseFloat(value, 64)
		fmt.Fprintf(out, "%s %.3f\n", strings.ToUpper(name), x*1.8)
		if x > 40 {
			fmt.Println("hot", name)
		}
		if n > 3000 && x < -20 {
			os.Exit(3)
		}
	}
}
