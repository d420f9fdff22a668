// Convert writes the large orders to large.csv, with the customer masked.
package main

import (
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"time"
)

func check(err error) {
	if err != nil {
		log.Fatalln("convert:", err)
	}
}

func main() {
	in, err := os.Open(os.Args[1])
	check(err)
	out, err := os.Create("large.csv")
	check(err)
	defer out.Close()
	r, w := csv.NewReader(in), csv.NewWriter(out)
	defer w.Flush()

	first := true
	for true { // want ordered
		rec, err := r.Read()
		if err == io.EOF {
			break
		}
		check(err)
		if first {
			first = false
			check(w.Write([]string{"id", "weekday", "customer", "total", "note"}))
			continue
		}
		quantity, err := strconv.Atoi(rec[5])
		check(err)
		if quantity < 2 {
			continue
		}
		day, err := time.Parse(time.DateOnly, rec[1])
		check(err)
		price, err := strconv.ParseFloat(rec[6], 64)
		check(err)
		masked := fmt.Sprintf("%x", sha256.Sum256([]byte(rec[2])))[:12]
		check(w.Write([]string{rec[0], day.Weekday().String(), masked, fmt.Sprintf("%.2f", price*float64(quantity)), rec[8]}))
	}
}

//oracle:input sales arg
