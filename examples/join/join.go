// Join totals orders by month and product category. The orders are JSON Lines
// and the products are a spreadsheet's CSV; desc.yaml describes both.
package main

import (
	"fmt"
	"log"
	"maps"
	"slices"
	"time"
)

// An Order is one line of a customer's order.
type Order struct {
	Placed   time.Time
	SKU      string `csv:"item.sku"`
	Quantity int    `csv:"item.quantity"`
	Discount *float64
	File     string
}

// A Product is a row of the price list.
type Product struct {
	SKU       string
	Name      string
	Category  string
	UnitPrice float64
}

var (
	orders   []Order
	products []Product
)

func main() {
	bySKU := map[string]Product{}
	for _, p := range products {
		bySKU[p.SKU] = p
	}

	revenue := map[string]float64{}
	for _, o := range orders {
		p, ok := bySKU[o.SKU]
		if !ok {
			log.Fatalf("%s: product %s is not in the price list", o.File, o.SKU)
		}
		amount := p.UnitPrice * float64(o.Quantity)
		if o.Discount != nil {
			amount *= 1 - *o.Discount
		}
		revenue[o.Placed.Format("2006-01")+" "+p.Category] += amount
	}

	for _, key := range slices.Sorted(maps.Keys(revenue)) {
		fmt.Printf("%-16s %9.2f\n", key, revenue[key])
	}
}
