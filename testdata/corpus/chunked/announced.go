// A script that prints first must not do so if its described source has bad data.
//
//oracle:input pems arg
//oracle:data ../scripts/described.yaml
package main

import "fmt"

type reading struct {
	Station int
	Flow2   float64
}

var pems []reading // want "it is loaded first"

func main() {
	fmt.Println("stations:")
	flows := map[int][]float64{} // want "flows is split by"
	for _, r := range pems {     // want keyed
		flows[r.Station] = append(flows[r.Station], r.Flow2)
	}
	fmt.Println(len(flows), len(flows[400007]))
}
