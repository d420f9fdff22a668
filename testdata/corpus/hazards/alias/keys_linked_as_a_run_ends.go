// The row that ends one run of the loop gives two keys the same value, which the next run changes through both.
package main

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

type total struct {
	rows int
	sum  float64
}

func main() {
	m := map[string]*total{}
	in := bufio.NewScanner(os.Stdin)
	for range 50 {
		for in.Scan() { // want ordered
			station, text, _ := strings.Cut(in.Text(), ";")
			v, err := strconv.ParseFloat(text, 64)
			key := strconv.Itoa(len(station) + len(text)%2*20)
			if err != nil || v > 45 {
				m[key] = m["6"]
				break
			}
			t := m[key]
			if t == nil {
				t = &total{}
				m[key] = t
			}
			t.rows++
			t.sum = t.sum/2 + v

		}
	}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if t := m[key]; t != nil {
			t.rows++
			fmt.Println(key, *t)
		}
	}
}
