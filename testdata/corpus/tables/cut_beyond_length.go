// A slice may be cut beyond its length, where its records are nil.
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
	records, err := csv.NewReader(os.Stdin).ReadAll() // want "records is held whole: .*beyond its length"
	if err != nil {
		log.Fatal(err)
	}
	fields := 0
	for _, rec := range records[:len(records)+1] {
		fields += len(rec) + 1
	}
	fmt.Println(fields)
}
