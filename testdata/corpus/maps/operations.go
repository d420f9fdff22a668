// Every operation of the language on a map that stays in partitions, in other functions and in later loops.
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

type counts map[string]int

func (c counts) total() (n int) {
	for _, v := range c {
		n += v
	}
	return n
}

type reading struct {
	station string
	degrees int8
	warm    bool
}

type note struct {
	first, last string
	sum         float64
}

type census struct {
	lines counts
	notes map[reading]note
}

func sortedKeys[M ~map[string]V, V any](m M) []string {
	keys := make([]string, 0, len(m))
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}

func main() {
	c := &census{
		lines: counts{},           // want "stays in partitions"
		notes: map[reading]note{}, // want "stays in partitions"
	}
	seen := make(map[[2]string]struct{}) // want "stays in partitions"
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want keyed
		line := in.Text()
		station, cell, _ := strings.Cut(line, ";")
		v, _ := strconv.ParseFloat(cell, 64)
		c.lines[line]++
		seen[[2]string{cell, station}] = struct{}{}
		key := reading{station, int8(len(cell)), v > 15}
		n, ok := c.notes[key]
		if !ok {
			n.first = cell
		}
		n.last, n.sum = line, n.sum+v
		if strings.HasSuffix(cell, "7") {
			delete(c.notes, key)
		} else {
			c.notes[key] = n
		}
	}
	fmt.Println(len(c.lines), len(c.notes), len(seen), c.lines.total(), c.lines["absent"], c.lines == nil)

	for i, line := range sortedKeys(c.lines) {
		switch i % 7 {
		case 0:
			delete(c.lines, line)
		case 1:
			c.lines[line] -= 3
		case 2:
			(c.lines[line]) <<= c.lines[line] % 3
		case 3:
			c.lines[strings.ToUpper(line)] |= 1 + i
		case 4:
			if c.lines[line]--; c.lines[line] == 0 {
				c.lines[line+"!"] = c.lines.total() % 5
			}
		}
	}
	for line, n := range c.lines {
		if n < 0 {
			delete(c.lines, line)
			continue
		}
		c.lines[line] = 2 * n
	}
	fmt.Println(slices.Sorted(maps.Values(c.lines)), slices.Sorted(maps.Keys(c.lines)))

	var notes []string
	for key, n := range c.notes {
		n.last += "."
		c.notes[key] = n
	}
	for key, n := range maps.All(c.notes) {
		notes = append(notes, fmt.Sprint(key, n))
	}
	slices.Sort(notes)
	fmt.Println(notes)

	turns := 0
	for range seen {
		if turns++; turns == 2 {
			clear(seen)
		}
	}
	seen[[2]string{}] = struct{}{}
	_, ok := seen[[2]string{}]
	fmt.Println(turns, len(seen), ok)
}
