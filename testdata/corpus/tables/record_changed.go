// A record that is changed in one pass is seen by the next.
//
//oracle:input sales stdin
package main

import (
	"encoding/csv"
	"fmt"
	"log"
	"os"
)

func main() {
	records, err := csv.NewReader(os.Stdin).ReadAll() // want "records is held whole: a record may be changed"
	if err != nil {
		log.Fatal(err)
	}
	for _, rec := range records {
		rec[0] = rec[len(rec)-1]
	}
	size := 0
	for _, rec := range records {
		size += len(rec[0])
	}
	fmt.Println(size)
}
