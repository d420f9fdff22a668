// Products meet sums across callbacks and yields. Go fuses them only where it inlines, so no copy may be made.
//
//oracle:input weather arg
//oracle:floats
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func scaled(path string, factor float64, visit func(string, float64)) {
	f, _ := os.Open(path)
	defer f.Close()
	for in := bufio.NewScanner(f); in.Scan(); { // want ordered
		name, value, _ := strings.Cut(in.Text(), ";")
		t, _ := strconv.ParseFloat(value, 64)
		visit(name, t*factor)
	}
}

func each(path string, visit func(string, float64)) {
	f, _ := os.Open(path)
	defer f.Close()
	for in := bufio.NewScanner(f); in.Scan(); { // want ordered
		name, value, _ := strings.Cut(in.Text(), ";")
		t, _ := strconv.ParseFloat(value, 64)
		visit(name, t)
	}
}

func shifted(path string, weigh func(float64) float64) map[string]float64 {
	f, _ := os.Open(path)
	defer f.Close()
	sums := map[string]float64{}
	for in := bufio.NewScanner(f); in.Scan(); { // want keyed
		name, value, _ := strings.Cut(in.Text(), ";")
		t, _ := strconv.ParseFloat(value, 64)
		sums[name] += weigh(t)
	}
	return sums
}

func main() {
	sums := map[string]float64{}
	scaled(os.Args[1], 1.1, func(name string, t float64) { sums[name] += t })
	fmt.Println(sums)

	offset := float64(len(os.Args)+1) / 7 * 1.3
	each(os.Args[1], func(name string, t float64) { sums[name] = t + offset })
	fmt.Println(sums)

	fmt.Println(shifted(os.Args[1], func(t float64) float64 { return t * 1.7 }))
}
