// An old copy of a slice shows when append moves the rows, so they keep their size.
//
//oracle:input pems arg
//oracle:data ../scripts/described.yaml
package main

import "fmt"

type reading struct {
	Timeperiod    string
	Station       int
	Flow1, Speed1 float64
}

var pems []reading // want "pems stays in chunks"

func main() {
	var kept []reading
	for i, r := range pems {
		old := kept
		kept = append(kept, r)
		if kept[0].Station++; i > 0 && old[0].Station != kept[0].Station {
			fmt.Println("moved at", i)
		}
	}
}
