// Values that are pointers or slices spill if only the map holds them, and so does a map that a join updates.
package main

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"
)

type summary struct {
	rows       int
	least, sum float64
	last       string
}

func (s *summary) add(station string, v float64) {
	s.rows, s.least, s.sum, s.last = s.rows+1, min(s.least, v), s.sum+v, station
}

type series struct {
	name   string
	values []float64
}

type reading struct {
	station string
	value   *float64
}

func lines(data string) *bufio.Scanner { return bufio.NewScanner(strings.NewReader(data)) }

func summarise(data string) {
	summaries := map[string]*summary{}  // want "all of it can spill"
	for in := lines(data); in.Scan(); { // want keyed
		station, text, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(text, 64)
		s, ok := summaries[text]
		if !ok {
			s = &summary{least: 1000}
			summaries[text] = s
		}
		s.add(station, v)
	}
	for _, text := range slices.Sorted(maps.Keys(summaries)) { // want reduce
		fmt.Println(text, summaries[text].rows, *summaries[text])
	}
}

func medians(data string) {
	all := map[string]*series{}         // want "all of it can spill"
	for in := lines(data); in.Scan(); { // want keyed
		station, text, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(text, 64)
		if all[station] == nil {
			all[station] = &series{name: station}
		}
		all[station].values = append(all[station].values, v)
	}
	for _, station := range slices.Sorted(maps.Keys(all)) {
		s := all[station]
		sort.Float64s(s.values)
		fmt.Println(s.name, s.values[len(s.values)/2], cap(s.values))
	}
}

func oneToMany(data string) {
	readings := map[string][]reading{}  // want "all of it can spill"
	for in := lines(data); in.Scan(); { // want keyed
		station, text, _ := strings.Cut(in.Text(), ";")
		r := reading{station: station}
		if v, err := strconv.ParseFloat(text, 64); err == nil && v > 0 {
			r.value = &v
		}
		readings[text] = append(readings[text], r)
	}
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	for in := lines(data); in.Scan(); { // want ordered
		station, text, _ := strings.Cut(in.Text(), ";")
		for i, r := range readings[text] {
			if i < 3 && r.value != nil {
				fmt.Fprintf(out, "%s %s %g\n", station, r.station, *r.value)
			}
		}
	}
}

func update(data string) {
	stock := map[string]summary{}       // want "all of it can spill"
	for in := lines(data); in.Scan(); { // want keyed
		station, text, _ := strings.Cut(in.Text(), ";")
		stock[text] = summary{last: station}
	}
	for in := lines(data); in.Scan(); { // want keyed
		station, text, _ := strings.Cut(in.Text(), ";")
		key := strings.TrimPrefix(text, "-")
		if s, ok := stock[key]; ok && s.rows == 3 {
			delete(stock, key)
		} else if ok {
			s.rows, s.sum = s.rows+1, s.sum/2+float64(len(station))
			stock[key] = s
		}
	}
	var shown []string
	for text, s := range stock {
		shown = append(shown, fmt.Sprint(text, s))
	}
	slices.Sort(shown)
	fmt.Println(shown)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	summarise(string(data))
	medians(string(data))
	oneToMany(string(data))
	update(string(data))
}
