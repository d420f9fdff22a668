// Repeat joins the orders with themselves: a first pass finds each customer's
// first order, a second totals what they bought in other regions.
package main

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
)

func eachOrder(path string, visit func(rec []string)) {
	f, err := os.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	r := csv.NewReader(bufio.NewReader(f))
	r.ReuseRecord = true
	for i := 0; ; i++ { // want keyed+reduce
		rec, err := r.Read()
		if err != nil {
			if err != io.EOF {
				log.Print(err)
			}
			return
		}
		if i > 0 {
			visit(rec)
		}
	}
}

func main() {
	home := map[string]string{}
	eachOrder(os.Args[1], func(rec []string) {
		if _, ok := home[rec[2]]; !ok {
			home[rec[2]] = rec[3]
		}
	})
	away := map[string]map[string]int{}
	eachOrder(os.Args[1], func(rec []string) {
		from := home[rec[2]]
		if from == rec[3] {
			return
		}
		if away[from] == nil {
			away[from] = map[string]int{}
		}
		quantity, _ := strconv.Atoi(rec[5])
		away[from][rec[3]] += quantity
	})
	fmt.Println(len(home), away)
}

//oracle:input sales arg
