// A key depends on the first record, which the sort moves.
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
	records, err := csv.NewReader(os.Stdin).ReadAll() // want "records is held whole: the comparator .* looks"
	if err != nil {
		log.Fatal(err)
	}
	sort.Slice(records, func(i, j int) bool { return records[i][len(records[0][0])] < records[j][len(records[0][0])] })
	fmt.Println(csv.NewWriter(os.Stdout).WriteAll(records))
}
