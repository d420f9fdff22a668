// The ways to skip or use a header, and the options of a CSV reader.
//
//oracle:input sales arg
package main

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"
)

func open() *os.File {
	f, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	return f
}

func number(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

func readFirst(sums map[string]int) {
	r := csv.NewReader(open())
	r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace, r.Comment = -1, true, true, '#'
	if _, err := r.Read(); err != nil {
		return
	}
	for { // want keyed
		rec, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil || len(rec) < 6 {
			continue
		}
		sums[rec[3]] += number(rec[5])
	}
}

func flag(sums map[string]int) {
	r, first := csv.NewReader(open()), true
	for rec, err := r.Read(); err == nil; rec, err = r.Read() { // want keyed
		if first {
			first = false
			continue
		}
		sums[rec[3]] += number(rec[5])
	}
}

func counter(sums map[string]int) {
	r, line := csv.NewReader(open()), 0
	for { // want keyed+reduce
		rec, err := r.Read()
		if err != nil {
			log.Printf("line %d: %v at offset %d", line, err, r.InputOffset())
			return
		}
		line++
		if line == 1 {
			continue
		}
		sums[rec[3]] += number(rec[5])
	}
}

func lateCounter(sums map[string]int) {
	n := 0
	for s := bufio.NewScanner(open()); s.Scan(); { // want keyed+reduce
		if cells := strings.Split(s.Text(), ","); n != 0 && len(cells) > 5 {
			sums[cells[3]] += number(cells[5])
		}
		n += 1
	}
}

func byContent(sums map[string]int) {
	for s := bufio.NewScanner(open()); s.Scan(); { // want keyed
		line := s.Text()
		if strings.HasPrefix(line, "order_id") || line == "" {
			continue
		}
		if cells := strings.SplitN(line, ",", 7); len(cells) == 7 {
			sums[cells[3]] += number(cells[5])
		}
	}
}

func byNil(sums map[string]int) {
	r := csv.NewReader(open())
	var column map[string]int
	for { // want keyed
		rec, err := r.Read()
		if err != nil {
			return
		}
		if column == nil {
			column = map[string]int{}
			for i, name := range rec {
				column[name] = i
			}
			continue
		}
		sums[rec[column["region"]]] += number(rec[column["quantity"]])
	}
}

func asMaps(sums map[string]int) {
	r := csv.NewReader(open())
	var header []string
	for { // want keyed
		rec, err := r.Read()
		if err != nil {
			return
		}
		if len(header) == 0 {
			header = rec
		} else {
			row := map[string]string{}
			for i := range header {
				row[header[i]] = rec[i]
			}
			sums[row["region"]] += number(row["quantity"])
		}
	}
}

type parser struct {
	line int
	sums map[string]int
}

func (p *parser) run() {
	for s := bufio.NewScanner(open()); s.Scan(); { // want keyed+reduce "keyed: p.sums"
		if p.line++; p.line <= 1 {
			continue
		}
		if cells := strings.Split(s.Text(), ","); len(cells) > 5 {
			p.sums[cells[3]] += number(cells[5])
		}
	}
}

func loaded(sums map[string]float64) {
	r := csv.NewReader(bufio.NewReader(open()))
	r.Comma = ','
	records, err := r.ReadAll()
	if err != nil || len(records) == 0 {
		log.Print(err)
		return
	}
	for _, rec := range records[1:] { // want keyed
		price, _ := strconv.ParseFloat(rec[6], 64)
		sums[rec[4]] += price
	}
	for i, rec := range records { // want keyed
		if i == 0 {
			continue
		}
		price, _ := strconv.ParseFloat(rec[6], 64)
		sums[rec[3]] += price
	}
	for i := 1; i < len(records); i++ { // want keyed
		price, _ := strconv.ParseFloat(records[i][6], 64)
		sums[records[i][1]] += price
	}
}

func positions(sums map[string]int) {
	r := csv.NewReader(open())
	for { // want keyed
		rec, err := r.Read()
		if err != nil {
			return
		}
		n, err := strconv.Atoi(rec[5])
		if err != nil {
			line, column := r.FieldPos(5)
			log.Printf("%d:%d: %v", line, column, err)
			continue
		}
		sums[rec[3]] += n
	}
}

func each(visit func([]string)) {
	r := csv.NewReader(open())
	for { // want keyed "keyed: sums"
		rec, err := r.Read()
		if err != nil {
			return
		}
		visit(rec)
	}
}

func captured(sums map[string]int) {
	first := true
	each(func(rec []string) {
		if first {
			first = false
			return
		}
		sums[rec[3]] += number(rec[5])
	})
}

var seenHeader bool

func inPackage(sums map[string]int) {
	for s := bufio.NewScanner(open()); s.Scan(); { // want keyed "keyed: sums"
		if !seenHeader {
			seenHeader = true
		} else if cells := strings.Split(s.Text(), ","); len(cells) > 5 {
			sums[cells[3]] += number(cells[5])
		}
	}
}

// After a bad record, the next is taken for a header again, and later ones count double.
func again(sums map[string]int) {
	r, first, weights := csv.NewReader(open()), true, []int{1}
	for { // want ordered
		rec, err := r.Read()
		if err == io.EOF {
			return
		} else if err != nil {
			first = true
			weights[0]++
			continue
		}
		if first {
			first = false
			continue
		}
		sums[rec[3]] += number(rec[5]) * weights[0]
	}
}

func main() {
	log.SetFlags(0)
	sums, prices := map[string]int{}, map[string]float64{}
	for _, way := range []func(map[string]int){readFirst, flag, counter, lateCounter, byContent, byNil, asMaps, positions, captured, inPackage, again} {
		way(sums)
		fmt.Println(sums)
	}
	p := parser{sums: sums}
	p.run()
	loaded(prices)
	fmt.Println(p, prices)
}
