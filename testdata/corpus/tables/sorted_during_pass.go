// A pass over a slice sees what a sort in its body does.
//
//oracle:input sales stdin
package main

import (
	"encoding/csv"
	"fmt"
	"log"
	"os"
	"sort"
)

func main() {
	records, err := csv.NewReader(os.Stdin).ReadAll() // want "records is held whole"
	if err != nil {
		log.Fatal(err)
	}
	for i, rec := range records {
		if i == 5 {
			sort.SliceStable(records, func(i, j int) bool { return records[i][2] < records[j][2] })
		}
		fmt.Println(rec[0])
	}
}
