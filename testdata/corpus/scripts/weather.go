// Weather prints the lowest, mean and highest temperature of each station.
package main

import (
	"bufio"
	"fmt"
	"os"
	"sort"
	"strconv"
	"strings"
)

type summary struct {
	low, high, total float64
	n                int
}

func main() {
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "weather:", err)
		os.Exit(1)
	}
}

func run(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()

	stations := map[string]summary{}
	lines := bufio.NewScanner(f)
	for lines.Scan() { // want keyed
		name, value, ok := strings.Cut(lines.Text(), ";")
		if !ok {
			continue
		}
		t, err := strconv.ParseFloat(value, 64)
		if err != nil {
			return err
		}
		s, seen := stations[name]
		if !seen {
			s = summary{low: t, high: t}
		}
		s.low = min(s.low, t)
		s.high = max(s.high, t)
		s.total += t
		s.n++
		stations[name] = s
	}
	if err := lines.Err(); err != nil {
		return err
	}

	var names []string
	for name := range stations {
		names = append(names, name)
	}
	sort.Strings(names)
	for _, name := range names { // want reduce
		s := stations[name]
		fmt.Println(name, s.low, s.total/float64(s.n), s.high)
	}
	return nil
}

//oracle:input weather arg
