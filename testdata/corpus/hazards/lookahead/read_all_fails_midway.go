// ReadAll stops at a damaged record, and then the script can tell how far the input was read: by another reader on it,
// made at the same place, or by asking a buffer for its length.
package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"strings"
)

//oracle:input none

func damaged() string {
	rows := strings.Repeat("alpha,beta,gamma\n", 3000)
	return rows + "bare\"quote,b,c\n" + rows + "too,few\n" + rows
}

func again(path string) {
	f, _ := os.Open(path)
	defer f.Close()
	for range 3 { // want serial
		r := csv.NewReader(f)
		r.FieldsPerRecord = -1
		all, err := r.ReadAll()
		fmt.Println(len(all), err)
	}
}

func left() {
	buffer := bytes.NewBufferString(damaged())
	all, err := csv.NewReader(buffer).ReadAll()
	fmt.Println(len(all), err, buffer.Len())
}

func main() {
	os.WriteFile("damaged.csv", []byte(damaged()), 0o666)
	again("damaged.csv")
	left()
}
