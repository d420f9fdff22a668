// Keeps the hot readings in a map keyed by a pointer to each, and prints them sorted.
package main

import (
	"bufio"
	"fmt"
	"os"
	"sort"
	"strconv"
	"strings"
)

type reading struct{ name string }

func main() {
	hot := map[*reading]float64{}
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want keyed
		name, field, _ := strings.Cut(sc.Text(), ";")
		v, _ := strconv.ParseFloat(field, 64)
		if v > 45 {
			hot[&reading{name}] = v
		}
	}
	var out []string
	for r, v := range hot {
		out = append(out, fmt.Sprintf("%q %.1f", r.name, v))
	}
	sort.Strings(out)
	fmt.Println(strings.Join(out, "\n"))
}
