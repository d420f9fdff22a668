// Early reads files into one list, which is then grouped. Its second argument says what happens to each file's rows.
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

func read(path string) (rows []reading) {
	f, err := os.Open(path)
	if err != nil {
		panic(err)
	}
	defer f.Close()
	for in := bufio.NewScanner(f); in.Scan(); {
		cells := strings.Split(in.Text(), ",")
		rows = append(rows, reading{cells[1], cells[0], len(in.Text())})
	}
	return rows
}

func main() {
	files, _ := filepath.Glob(filepath.Join(os.Args[1], "*"))
	least := 10 * len(files)
	var all []reading
	for i, fate := range os.Args[2] {
		switch rows := read(files[i]); fate {
		case 'a':
			all = append(all, rows...)
		case 'p':
			all = append(rows, all...)
		case 'o':
			all = append(all, reading{"own", files[i], len(rows)})
		}
	}
	times := map[string][]string{}
	for _, r := range all {
		if r.width < least {
			times["short"] = append(times["short"], r.station)
			continue
		}
		times[r.station] = append(times[r.station], r.time)
	}
	fmt.Println(len(all))
	for _, station := range slices.Sorted(maps.Keys(times)) {
		fmt.Println(station, times[station])
	}
}
