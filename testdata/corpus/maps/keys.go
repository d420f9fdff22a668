// Keys that are joined or added up are built without the heap, and copied wherever the script keeps one.
//
//oracle:input sales arg
package main

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"os"
	"strings"
)

func main() {
	f, _ := os.Open(os.Args[1])
	counts, firsts := map[string]int{}, map[string]string{}
	var kept []string
	for in := bufio.NewScanner(f); in.Scan(); { // want keyed+reduce
		fields := strings.Split(in.Text(), ",")
		counts[strings.Join(fields[1:3], "|")]++
		key := fields[2] + "/" + (fields[0][:len(fields[0])/2] + "/") + strings.Join(fields[len(fields)-1:], "")
		if _, ok := firsts[key]; !ok {
			firsts[key] = key
		}
		if len(fields[0])%2 == 0 {
			kept = append(kept, strings.Join(fields, " - "))
		}
	}
	f, _ = os.Open(os.Args[1])
	r, sum, last := csv.NewReader(f), 0, ""
	for { // want ordered+reduce
		rec, err := r.Read()
		if err != nil {
			break
		}
		if len(rec[0]) > 1 {
			sum += counts[rec[1]+"|"+rec[2]] + counts[rec[1][:len(rec[0])]]
		}
		if key := strings.Join(rec[1:3], "|"); counts[key] > 1 && key > last[:len(last)/2] {
			last = key
		}
	}
	fmt.Println(counts, firsts, kept, sum, last)
}
