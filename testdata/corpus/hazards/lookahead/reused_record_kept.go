// With ReuseRecord, the records kept are all one slice, but their strings stay intact.
package main

import (
	"encoding/csv"
	"fmt"
	"os"
)

func main() {
	r := csv.NewReader(os.Stdin)
	r.Comma, r.ReuseRecord = ';', true
	var records [][]string
	var names []string
	for { // want reduce "reuses"
		rec, err := r.Read()
		if err != nil {
			break
		}
		records, names = append(records, rec), append(names, rec[0])
	}
	fmt.Println(records, names)
}
