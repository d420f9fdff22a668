// One loop keeps the addresses of some elements of groups, or of records, and the next looks for them.
//
//oracle:input sales arg
package main

import (
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"slices"
)

type sale struct{ id, note string }

func main() {
	f, _ := os.Open(os.Args[1])
	records, _ := csv.NewReader(f).ReadAll() // want "address that is taken"
	if len(records) == 0 {
		return
	}
	header := records[0]
	byRegion := map[string][]sale{} // want "address that is taken"
	for _, r := range records {     // want keyed
		if &r[0] != &header[0] {
			byRegion[r[3]] = append(byRegion[r[3]], sale{r[0], r[8]})
		}
	}
	var firsts []*string
	for _, sales := range byRegion { // want serial
		firsts = append(firsts, &sales[0].note)
	}
	for _, region := range slices.Sorted(maps.Keys(byRegion)) { // want reduce
		sales := byRegion[region]
		fmt.Println(region, len(sales), slices.Contains(firsts, &sales[0].note))
	}
}
