// Cancels its context on a bad row, which the script's own loop runs. No prepared row may be committed after that.
package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func main() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	sums, skipped := map[string]float64{}, 0
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want keyed
		if ctx.Err() != nil {
			skipped++
			continue
		}
		name, text, _ := strings.Cut(in.Text(), ";")
		v, err := strconv.ParseFloat(strings.Replace(text, "23.", "?", 1), 64)
		if err != nil {
			cancel()
			continue
		}
		sums[name] += v
	}
	fmt.Println(sums, skipped)
}
