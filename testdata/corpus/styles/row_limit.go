// The loop stops at a limit on its rows, which is no test for the first rows.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func main() {
	in := bufio.NewScanner(os.Stdin)
	sum := map[string]float64{}
	for n := 0; in.Scan() && n < 9000; n++ { // want ordered
		k, s, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(s, 64)
		sum[k] += v
	}
	fmt.Println(sum)
}
