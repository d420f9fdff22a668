// Lists that are sorted, with ties, and then passed over.
package main

import (
	"bufio"
	"fmt"
	"os"
	"sort"
	"strconv"
	"strings"
)

type reading struct {
	line    int
	station string
	degrees float64
}

func report(all []reading) {
	sort.Slice(all, func(i, j int) bool { return all[i].station > all[j].station })
	sum := 0
	for _, r := range all {
		sum = sum*31 + r.line
	}
	fmt.Println(len(all), sum)
}

func main() {
	var all []reading                                  // want "all stays in chunks.*sorted within the budget"
	var names []string                                 // want "names stays in chunks.*sorted within the budget"
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered+reduce
		station, rest, _ := strings.Cut(in.Text(), ";")
		degrees, _ := strconv.ParseFloat(rest, 64)
		all = append(all, reading{len(all), station, degrees})
		names = append(names, in.Text())
	}
	sort.SliceStable(all, func(i, j int) bool { return all[i].degrees < all[j].degrees })
	report(all)

	sort.Strings(names)
	w := bufio.NewWriter(os.Stdout)
	defer w.Flush()
	for _, name := range names { // want ordered
		fmt.Fprintln(w, name)
	}
}
