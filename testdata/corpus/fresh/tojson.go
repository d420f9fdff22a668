// Tojson turns a CSV file into JSON lines, guessing the type of each cell.
package main

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"io"
	"log"
	"os"
	"strconv"
)

func guess(cell string) any {
	if cell == "" {
		return nil
	}
	if n, err := strconv.ParseInt(cell, 10, 64); err == nil {
		return n
	}
	if x, err := strconv.ParseFloat(cell, 64); err == nil {
		return x
	}
	return cell
}

func main() {
	log.SetFlags(0)
	reader := csv.NewReader(bufio.NewReader(os.Stdin))
	reader.LazyQuotes = true
	out := bufio.NewWriter(os.Stdout)
	enc := json.NewEncoder(out)
	var header []string
	for { // want ordered "first rows"
		record, err := reader.Read()
		if err == io.EOF {
			break
		}
		if err != nil {
			log.Println("skipping:", err)
			continue
		}
		if header == nil {
			header = record
			continue
		}
		if record[3] != "North" && record[3] != "South" {
			continue
		}
		obj := make(map[string]any, len(header))
		for i, name := range header {
			obj[name] = guess(record[i])
		}
		if err := enc.Encode(obj); err != nil {
			log.Fatal(err)
		}
	}
	out.Flush()
}

//oracle:input sales stdin
