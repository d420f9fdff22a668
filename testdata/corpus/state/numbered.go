// A row number and a total are printed beside the row's own values.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

type degrees float64

func (d degrees) String() string { return strconv.FormatFloat(float64(d), 'f', 0, 64) + "%d" }

func main() {
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	n, total := 0, 0.0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(cell, 64)
		n++
		total += v
		fmt.Fprintf(out, "%-9q %6.2f%% #%04d %x %v|%g %s\n", name, v, n, cell, degrees(v), total, name)
		fmt.Fprintln(out, n, v, nil, []string{name, cell}, total)
		fmt.Fprintf(out, "%[2]d %[1]v %[1]v\n", v, n)
		if len(name) == 4 {
			fmt.Println(name, v, n)
		}
	}
}
