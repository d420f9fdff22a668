// Cohorts groups customers by the month of their first order.
package main

import (
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"
)

type Order struct {
	Customer string
	Day      time.Time
	Cents    int64
}

type Customer struct {
	First, Last time.Time
	Orders      int
	Cents       int64
}

type columns map[string]int

func (c columns) order(rec []string) (Order, error) {
	day, err := time.Parse(time.DateOnly, rec[c["date"]])
	if err != nil {
		return Order{}, fmt.Errorf("date: %w", err)
	}
	qty, err := strconv.Atoi(rec[c["quantity"]])
	if err != nil {
		return Order{}, fmt.Errorf("quantity: %w", err)
	}
	price, err := strconv.ParseFloat(rec[c["unit_price"]], 64)
	if err != nil {
		return Order{}, fmt.Errorf("price: %w", err)
	}
	return Order{Customer: rec[c["customer"]], Day: day, Cents: int64(qty) * int64(price*100+0.5)}, nil
}

func run(path string, out io.Writer) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	r := csv.NewReader(f)
	head, err := r.Read()
	if err != nil {
		return fmt.Errorf("header: %w", err)
	}
	cols := columns{}
	for i, name := range head {
		cols[name] = i
	}
	customers := map[string]*Customer{}
	for n := 2; ; n++ { // want keyed+reduce "keyed: customers"
		rec, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		o, err := cols.order(rec)
		if err != nil {
			log.Printf("line %d: %v", n, err)
			continue
		}
		c := customers[o.Customer]
		if c == nil {
			c = &Customer{First: o.Day}
			customers[o.Customer] = c
		}
		if o.Day.Before(c.First) {
			c.First = o.Day
		}
		if o.Day.After(c.Last) {
			c.Last = o.Day
		}
		c.Orders++
		c.Cents += o.Cents
	}
	size, cents := map[string]int{}, map[string]int64{}
	for _, c := range customers { // want keyed
		month := c.First.Format("2006-01")
		size[month]++
		cents[month] += c.Cents
	}
	tw := tabwriter.NewWriter(out, 0, 8, 2, ' ', 0)
	for _, m := range slices.Sorted(maps.Keys(size)) { // want ordered
		fmt.Fprintf(tw, "%s\t%d\t%.2f\n", m, size[m], float64(cents[m])/100)
	}
	return tw.Flush()
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(flag.Arg(0), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

//oracle:input sales arg
