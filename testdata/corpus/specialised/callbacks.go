// Callbacks of every kind reach loops through helpers, whose own variables have the same names as the callers'.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func eachLine(path string, visit func(line string) error) (n int, err error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	defer func() { fmt.Println("closing after", n) }()
	lines := bufio.NewScanner(f)
	for lines.Scan() { // want keyed+reduce "keyed: frosts" "keyed: s.byName" "keyed: into" "keyed: longest" "keyed: lines"
		if err := visit(lines.Text()); err != nil {
			return n, fmt.Errorf("line %d: %w", n+1, err)
		}
		n++
	}
	return n, lines.Err()
}

type visitor func(name string, t float64)

func eachReading(path string, visit visitor) error {
	_, err := eachLine(path, func(line string) error {
		name, value, ok := strings.Cut(line, ";")
		if !ok {
			return errors.New("no separator")
		}
		t, err := strconv.ParseFloat(value, 64)
		if err != nil {
			return err
		}
		visit(name, t)
		return nil
	})
	return err
}

type totals struct{ byName map[string]float64 }

func (s *totals) add(name string, t float64) { s.byName[name] += t }

var frosts = map[string]int{}

func countFrost(name string, t float64) {
	if t < 0 {
		frosts[name]++
	}
}

func above(limit float64, into map[string]int) visitor {
	return func(name string, t float64) {
		if t > limit {
			into[name]++
		}
	}
}

func main() {
	path, lines, f, n := os.Args[1], map[string]float64{}, 2.0, 3
	err := eachReading(path, func(name string, t float64) { lines[name[:min(n, len(name))]+path[:0]] += t / (f + 1) })
	fmt.Println(lines, err)

	s := totals{map[string]float64{}}
	fmt.Println(eachReading(path, s.add))
	fmt.Println(s)

	fmt.Println(eachReading(path, countFrost), frosts)

	longest := map[string]int{}
	measure := func(line string) error {
		key := strings.ToLower(line[:min(3, len(line))])
		longest[key] = max(longest[key], len(line))
		return nil
	}
	if n, err := eachLine(path, measure); err != nil || n > 0 {
		fmt.Println(n, err, longest)
	}

	hot := map[string]int{}
	fmt.Println(eachReading(path, above(20, hot)), hot)
}
