// Ranges over the script's own iterators, with every way to leave them.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"fmt"
	"iter"
	"log"
	"os"
	"strconv"
	"strings"
)

type reading struct {
	name string
	t    float64
}

func lines(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		f, err := os.Open(path)
		if err != nil {
			log.Fatal(err)
		}
		defer fmt.Println("closed")
		defer f.Close()
		for in := bufio.NewScanner(f); in.Scan(); { // want reduce "keyed: counts" "reduce: at" "reduce: output" "keyed: sums,"
			if !yield(in.Text()) {
				fmt.Println("stopped")
				return
			}
		}
	}
}

func parse(lines iter.Seq[string]) iter.Seq2[reading, error] {
	return func(yield func(reading, error) bool) {
		for line := range lines {
			name, value, _ := strings.Cut(line, ";")
			t, err := strconv.ParseFloat(value, 64)
			if !yield(reading{name, t}, err) {
				break
			}
		}
	}
}

func sums(path string) (map[string]float64, error) {
	sums := map[string]float64{}
	for r, err := range parse(lines(path)) {
		if err != nil {
			return sums, fmt.Errorf("%s: %w", r.name, err)
		}
		switch {
		case r.t < -20:
			continue
		case r.t > 50:
			break
		default:
			r := r.t
			sums["all"] += r
		}
		sums[r.name] += r.t
	}
	return sums, nil
}

func count(seq iter.Seq[string]) map[string]int {
	counts := map[string]int{}
	for line := range seq {
		line := strings.ToUpper(line)
		name, _, _ := strings.Cut(line, ";")
		counts[name]++
	}
	return counts
}

func firstHot(path string) (name string, at int) {
	for r := range parse(lines(path)) {
		if at++; r.t > 55 {
			return r.name, at
		}
	}
	return
}

func main() {
	log.SetFlags(0)
	fmt.Println(sums(os.Args[1]))
	fmt.Println(count(lines(os.Args[1])))
	fmt.Println(firstHot(os.Args[1]))
rounds:
	for round := range 3 {
		all := lines(os.Args[1])
	rows:
		for line := range all {
			for _, cell := range strings.Split(line, ";") {
				switch t, _ := strconv.ParseFloat(cell, 64); {
				case t > 50 && round == 0:
					continue rounds
				case t > 52 && round == 1:
					break rows
				case t > 54:
					break rounds
				case t > 40:
					fmt.Println(round, line)
					continue rows
				}
			}
		}
		fmt.Println("end of round", round)
	}
}
