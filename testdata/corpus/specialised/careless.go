// Each helper here would change its meaning if it were pasted at its call without care.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

var separator = ";"

func open(path string) *bufio.Scanner {
	f, err := os.Open(path)
	if err != nil {
		panic(err)
	}
	return bufio.NewScanner(f)
}

// The caller hides separator.
func hidden(path string, visit func(string)) {
	for in := open(path); in.Scan(); { // want ordered
		name, _, _ := strings.Cut(in.Text(), separator)
		visit(name)
	}
}

// The callback changes while the loop runs.
func swapped(path string, visit, next func(string)) {
	for in := open(path); in.Scan(); { // want ordered
		visit(strings.ToLower(in.Text()))
		visit, next = next, visit
	}
}

// Every call returns the same type.
func typed(path string, visit func(string)) any {
	type count int
	var n count
	for in := open(path); in.Scan(); n++ { // want ordered
		visit(strings.ToLower(in.Text()))
	}
	return n
}

// It recovers from its callback's panic, and its caller goes on.
func guarded(first, path string, visit func(string)) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%s: %v", first, r)
		}
	}()
	for in := open(path); in.Scan(); { // want keyed
		visit(strings.ToLower(in.Text()))
	}
	return nil
}

func plain(path string, visit func(string)) {
	for in := open(path); in.Scan(); { // want ordered
		visit(strings.ToLower(in.Text()))
	}
}

type counter struct {
	step int
	into map[int]int
}

func (c counter) add(line string) { c.into[len(line)] += c.step }

func say(word string) string {
	fmt.Println("argument", word)
	return word
}

func negated[T float64 | int](path string, parse func(string) T) (last T) {
	for in := open(path); in.Scan(); {
		last = parse(strings.ToLower(in.Text())) * -T(0)
	}
	return last
}

// It yields again after being told to stop, so Go panics.
func deaf(path string) func(func(string) bool) {
	return func(yield func(string) bool) {
		for in := open(path); in.Scan(); {
			yield(strings.ToLower(in.Text()))
		}
	}
}

func polite(path string) func(func(string) bool) {
	return func(yield func(string) bool) {
		for in := open(path); in.Scan() && yield(strings.ToLower(in.Text())); {
		}
	}
}

func main() {
	path, counts := os.Args[1], map[int]int{}
	{
		separator := "a"
		hidden(path, func(name string) { counts[len(name+separator)]++ })
	}
	swapped(path, func(s string) { counts[len(s)]++ }, func(s string) { counts[-len(s)]++ })
	fmt.Println(typed(path, func(s string) { counts[len(s)]++ }) == typed(path, func(s string) { counts[len(s)]-- }))
	fmt.Println(guarded(say("one"), say("")+path, func(s string) { counts[int(s[10])]++ }), counts)

	visit := func(s string) { counts[len(s)] += 2 }
	other := visit
	visit = func(s string) { counts[len(s)] += 3; visit = other }
	plain(path, visit)

	c := &counter{1, counts}
	plain(path, c.add)
	add := c.add
	c.step = 5
	plain(path, add)
	fmt.Println(counts)

	fmt.Println(negated(path, func(s string) float64 {
		t, _ := strconv.ParseFloat(s[strings.IndexByte(s, ';')+1:], 64)
		return t
	}))

	func() {
		for line := range polite(path) {
			if strings.HasSuffix(line, "0.0") {
				defer fmt.Println("deferred", line)
			}
		}
		fmt.Println("after the loop")
	}()

	defer func() { fmt.Println(recover(), counts) }()
	for line := range deaf(path) {
		if counts[len(line)]++; strings.HasSuffix(line, ".5") {
			break
		}
	}
}
