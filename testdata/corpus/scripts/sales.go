// Sales totals revenue by month and region, finding its columns by header name.
package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"sort"
	"strconv"
)

type key struct{ month, region string }

type totals struct {
	orders, units int
	revenue       float64
}

func main() {
	log.SetFlags(0)
	f, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()

	r := csv.NewReader(f)
	header, err := r.Read()
	if err != nil {
		log.Fatal(err)
	}
	col := map[string]int{}
	for i, name := range header {
		col[name] = i
	}

	byKey := map[key]*totals{}
	for row := 2; ; row++ { // want keyed+reduce
		rec, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			log.Fatal(err)
		}
		quantity, err := strconv.Atoi(rec[col["quantity"]])
		if err != nil {
			log.Printf("row %d skipped: %v", row, err)
			continue
		}
		price, err := strconv.ParseFloat(rec[col["unit_price"]], 64)
		if err != nil {
			log.Fatalf("row %d: %v", row, err)
		}
		discount, _ := strconv.ParseFloat(rec[col["discount"]], 64)

		k := key{rec[col["date"]][:7], rec[col["region"]]}
		if byKey[k] == nil {
			byKey[k] = &totals{}
		}
		t := byKey[k]
		t.orders++
		t.units += quantity
		t.revenue += float64(quantity) * price * (1 - discount)
	}

	var keys []key
	for k := range byKey {
		keys = append(keys, k)
	}
	sort.Slice(keys, func(i, j int) bool {
		if keys[i].month != keys[j].month {
			return keys[i].month < keys[j].month
		}
		return keys[i].region < keys[j].region
	})
	for _, k := range keys { // want reduce
		t := byKey[k]
		fmt.Printf("%s\t%s\t%d\t%d\t%v\n", k.month, k.region, t.orders, t.units, t.revenue)
	}
}

//oracle:input sales arg
