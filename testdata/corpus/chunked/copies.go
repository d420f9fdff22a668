// Slices whose copies can be told to share their elements or spare capacity.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

var text string

func lines() *bufio.Scanner { return bufio.NewScanner(strings.NewReader(text)) }

func spare() {
	a := make([]int, 0, 1<<18)      // want "a stays in chunks"
	for in := lines(); in.Scan(); { // want reduce
		a = append(a, len(in.Text()))
	}
	b := append(a, 1) // want "b is held whole: a shares its elements"
	a = append(a, 2)
	sum := 0
	for _, n := range b {
		sum += n
	}
	fmt.Println(sum, len(a))
}

func overwrite(xs []int) {
	for i := range xs {
		xs[i] = 1
	}
}

func changed() {
	var a []int                     // want "a stays in chunks"
	for in := lines(); in.Scan(); { // want reduce
		a = append(a, len(in.Text()))
	}
	b := a
	overwrite(a)
	sum := 0
	for _, n := range b {
		sum += n
	}
	fmt.Println(sum)
}

var kept []int // want "kept stays in chunks"

func keep(xs []int) { kept = xs }

func escaped() {
	var a []int                     // want "a stays in chunks"
	for in := lines(); in.Scan(); { // want reduce
		a = append(a, len(in.Text()))
	}
	keep(a)
	sum := 0
	for _, n := range a {
		sum += n
	}
	for _, n := range kept {
		sum += 2 * n
	}
	fmt.Println(sum)
}

func during() {
	var a []int                     // want "a stays in chunks"
	for in := lines(); in.Scan(); { // want reduce
		a = append(a, len(in.Text()))
	}
	sum := 0
	for _, n := range a {
		sum += n
		overwrite(a)
		a = nil
	}
	fmt.Println(sum)
}

var shared []int // want "shared is held whole: shared is changed in the middle"

func grow() int {
	shared = append(shared, 7)
	return 0
}

func disturbed() {
	for in := lines(); in.Scan(); { // want reduce
		shared = append(shared, len(in.Text()))
	}
	fmt.Println(len(shared), grow())
	for range shared {
	}
}

func captured() []int {
	var a []int
	last := func() (n int) {
		for _, n = range a {
		}
		return n
	}
	defer func() { fmt.Println(last()) }()
	for in := lines(); in.Scan(); { // want reduce
		a = append(a, len(in.Text()))
	}
	sum := 0
	for _, n := range a {
		sum += n
	}
	fmt.Println(sum)
	return a
}

func addressed() {
	var a []int                     // want "a stays in chunks"
	for in := lines(); in.Scan(); { // want reduce
		a = append(a, len(in.Text()))
	}
	p := &a
	*p = append(*p, 5)
	fmt.Println(len(a))
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text = string(data)
	spare()
	changed()
	escaped()
	during()
	disturbed()
	overwrite(captured())
	addressed()
}
