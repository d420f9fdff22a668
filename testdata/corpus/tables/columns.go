// Only the columns that are read are kept, unless a record is read in some other way.
//
//oracle:input sales arg
package main

import (
	"encoding/csv"
	"fmt"
	"log"
	"os"
	"sort"
	"strings"
)

func open() *csv.Reader {
	f, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	r := csv.NewReader(f)
	r.FieldsPerRecord = -1
	return r
}

func main() {
	few, err := open().ReadAll() // want "only these columns are kept: 0, 3, 8"
	if err != nil {
		log.Fatal(err)
	}
	sort.Slice(few, func(i, j int) bool { return few[i][3] < few[j][3] })
	for _, record := range few { // want reduce
		fmt.Printf("%s %q %d\n", record[0], record[8], len(record))
	}

	cut, _ := open().ReadAll()   // want "(?m)can spill$"
	for _, record := range cut { // want reduce
		fmt.Printf("%s %q\n", record[0], record[2:][1])
	}

	joined, _ := open().ReadAll()   // want "(?m)can spill$"
	for _, record := range joined { // want reduce
		fmt.Printf("%s %q\n", record[0], strings.Join(record, "|"))
	}
}
