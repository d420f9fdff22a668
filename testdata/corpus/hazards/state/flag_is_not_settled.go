// Each flag or count could keep the stage waiting for ever, or is taken back by later rows.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func main() {
	fresh, unseen, bad, most, rare := true, true, 0, 0.0, 0.0
	var firstBad string
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered "ordered: .*bad.*fresh.*unseen"
		name, cell, _ := strings.Cut(in.Text(), ";")
		v, err := strconv.ParseFloat(cell, 64)
		if err != nil {
			if bad == 0 {
				firstBad = cell
			}
			bad++
			continue
		}
		if fresh || v > most {
			most, fresh = v, false
		}
		if len(name) == 9 {
			fresh = true
		}
		if name == "nowhere" && (unseen || v > rare) {
			rare, unseen = v, false
		}
	}
	fmt.Println(fresh, unseen, bad, firstBad, most, rare)
}
