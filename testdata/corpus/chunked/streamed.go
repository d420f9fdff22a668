// A described source streams, though the script may print or leave before the bad row is reached.
//
//oracle:input pems arg
//oracle:data ../scripts/described.yaml
package main

import (
	"fmt"
	"log"
	"os"
	"time"
)

type reading struct {
	Station int
	Flow2   *int
}

var pems []reading // want "it streams into the loop"

func totals(rows []reading) (sum, missing int) { // want "rows stays in chunks"
	for i, r := range rows {
		if r.Flow2 == nil {
			missing++
			continue
		}
		if sum += *r.Flow2; *r.Flow2 > 16 {
			fmt.Println("busy", i, r.Station)
		}
		if i == 400 {
			break
		}
	}
	return sum, missing
}

func main() {
	log.SetFlags(0)
	start := time.Now()
	defer fmt.Println("done")
	if len(os.Args) > 5 {
		log.Fatal("too many arguments")
	}
	fmt.Println(totals(pems))
	fmt.Println(len(pems), time.Since(start) >= 0)
}
