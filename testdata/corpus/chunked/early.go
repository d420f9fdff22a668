// Rows are split as they are read, though some files are dropped half way and one is put first.
//
//oracle:input pems arg
package main

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type reading struct {
	station, time string
	width         int
}

func read(path string) ([]reading, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var rows []reading                          // want "split as they come"
	for in := bufio.NewScanner(f); in.Scan(); { // want reduce
		cells := strings.Split(in.Text(), ",")
		if len(cells) < 2 {
			return nil, fmt.Errorf("%s has a short row", filepath.Base(path))
		}
		rows = append(rows, reading{cells[1], cells[0], len(in.Text())})
	}
	return rows, nil
}

func main() {
	files, _ := filepath.Glob(filepath.Join(os.Args[1], "*"))
	least := 10 * len(files)
	var all []reading            // want "split as they come"
	for i, path := range files { // want ordered+reduce
		rows, err := read(path)
		if err != nil {
			fmt.Println(err)
		} else if i == 6 {
			all = append(rows, all...)
		} else if i != 1 {
			all = append(all, rows...)
		}
	}
	times := map[string][]string{} // want "times is split by"
	for _, r := range all {        // want keyed
		if r.width < least {
			times["short"] = append(times["short"], r.station)
			continue
		}
		times[r.station] = append(times[r.station], r.time)
	}
	fmt.Println(len(all))
	for _, station := range slices.Sorted(maps.Keys(times)) { // want reduce
		fmt.Println(station, times[station])
	}
}
