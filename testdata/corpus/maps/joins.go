// Inner, outer and anti joins, one to many, and a probe that updates the entry that it finds.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
)

type origin struct{ station, line string }

func open() *os.File {
	f, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	return f
}

func main() {
	origins := map[string]origin{}                   // want "stays in partitions" "all of it can spill"
	hits := map[string]int{}                         // want "stays in partitions"
	all := map[string][]string{}                     // want "stays in partitions" "not its values.*not split into groups"
	for in := bufio.NewScanner(open()); in.Scan(); { // want keyed
		station, cell, _ := strings.Cut(in.Text(), ";")
		if len(station)%3 != 0 {
			origins[cell] = origin{station, in.Text()}
		}
	}
	for in := bufio.NewScanner(open()); in.Scan(); { // want keyed
		if station, cell, _ := strings.Cut(in.Text(), ";"); len(station)%3 != 1 {
			hits[cell] = 0
			all[cell] = append(all[cell], station)
		}
	}
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	for in := bufio.NewScanner(open()); in.Scan(); { // want ordered
		fields := strings.Split(in.Text(), ";")
		if len(fields) < 2 {
			continue
		}
		if o, ok := origins[fields[1]]; ok {
			fmt.Fprintln(out, "inner", fields[0], o.station, o.line)
		} else {
			fmt.Fprintln(out, "anti", fields[0], len(origins))
		}
	}
	r := csv.NewReader(open())
	r.Comma, r.FieldsPerRecord = ';', -1
	for { // want ordered
		rec, err := r.Read()
		if err == io.EOF {
			break
		} else if err != nil {
			fmt.Fprintln(out, err)
			continue
		}
		cell := rec[len(rec)-1]
		fmt.Fprintln(out, "outer", rec[0], origins[rec[0]].line, origins[cell].station)
		for _, station := range all[cell] {
			fmt.Fprintln(out, "many", station)
		}
	}
	for in := bufio.NewScanner(open()); in.Scan(); { // want keyed
		station, cell, _ := strings.Cut(in.Text(), ";")
		if n, ok := hits[cell]; ok {
			hits[cell] = 3*n + len(station)
		}
	}
	for _, cell := range slices.Sorted(maps.Keys(hits)) { // want ordered
		fmt.Fprintf(out, "%s %d %q\n", cell, hits[cell], origins[cell].line)
	}
}
