// Reuses its records, and so copies the header. Each row is signed with a key that all rows share.
package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"os"
	"slices"
)

func main() {
	r := csv.NewReader(os.Stdin)
	r.Comma, r.ReuseRecord, r.FieldsPerRecord = ';', true, -1
	header, _ := r.Read()
	header = slices.Clone(header)
	key := []byte("key")
	for { // want reduce
		record, err := r.Read()
		if err != nil {
			break
		}
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(record[0]))
		fmt.Printf("%s %x\n", header[0], mac.Sum(nil)[:4])
	}
}
