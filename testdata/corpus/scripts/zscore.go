// Zscore loads every order, then counts them by standard deviations from the mean.
package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"strconv"
)

type order struct {
	ID, Customer, Region, Product string
	Quantity                      int
	Price                         float64
}

func loadOrders(path string) ([]order, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	records, err := csv.NewReader(f).ReadAll()
	if err != nil {
		return nil, err
	}
	var orders []order
	for _, rec := range records[1:] { // want reduce
		quantity, _ := strconv.Atoi(rec[5])
		price, _ := strconv.ParseFloat(rec[6], 64)
		orders = append(orders, order{rec[0], rec[2], rec[3], rec[4], quantity, price})
	}
	return orders, nil
}

func mean(xs []float64) (m float64) {
	for _, x := range xs {
		m += x
	}
	return m / float64(len(xs))
}

func main() {
	orders, err := loadOrders(os.Args[1])
	if err != nil {
		fmt.Println("cannot load:", err)
		return
	}
	totals := make([]float64, len(orders))
	for i := 0; i < len(orders); i++ {
		totals[i] = orders[i].Price * float64(orders[i].Quantity)
	}
	m, variance := mean(totals), 0.0
	for _, x := range totals { // want ordered
		variance += math.Pow(x-m, 2)
	}
	sd := math.Sqrt(variance / float64(len(totals)))

	var histogram [8]int
	top := 0
	for i, x := range totals {
		histogram[min(int(math.Abs(x-m)/sd), 7)]++
		if x > totals[top] {
			top = i
		}
	}
	fmt.Println(len(orders), m, sd, histogram, orders[top].ID)
}

//oracle:input sales arg
