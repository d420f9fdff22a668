// Bad described data is reported before a later initialiser can panic.
//
//oracle:input pems arg
//oracle:data ../scripts/described.yaml
package main

import (
	"fmt"
	"os"
)

type reading struct{ Station int }

var pems []reading // want "after it may panic"

var label = os.Args[9]

func main() {
	sum := 0
	for _, r := range pems {
		sum += r.Station
	}
	fmt.Println(label, sum)
}
