// The rows name a file, which the branch for a bad row rewrites.
package main

import (
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strings"
)

func main() {
	os.WriteFile("last.txt", []byte("none"), 0o666)
	names := csv.NewReader(strings.NewReader(strings.Repeat(strings.Repeat("last.txt\n", 20)+"two,fields\n", 10)))
	for { // want ordered
		record, err := names.Read()
		if err == io.EOF {
			break
		} else if err != nil {
			os.WriteFile("last.txt", []byte(err.Error()), 0o666)
			continue
		}
		data, _ := os.ReadFile(record[0])
		fmt.Printf("%x\n", sha256.Sum256(data))
	}
}

//oracle:input none
