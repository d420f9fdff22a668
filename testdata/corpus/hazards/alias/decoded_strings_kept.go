// The strings of a decoded row are kept in several ways, each of which needs them copied from the chunk.
//
//oracle:input events arg
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
)

type event struct{ User, Action string }

func lines() *bufio.Scanner {
	f, _ := os.Open(os.Args[1])
	return bufio.NewScanner(f)
}

var remembered []*string

//go:noinline
func remember(e *event) {
	defer func() {}()
	remembered = append(remembered, &e.User)
}

func main() {
	var first, whole []event
	var pointers []*event
	var boxed []any
	latest := map[string]string{}
	for in := lines(); in.Scan(); { // want keyed
		var e event
		json.Unmarshal(in.Bytes(), &e)
		latest[e.Action] = e.User
	}
	for in := lines(); in.Scan(); { // want reduce
		var e event
		json.Unmarshal(in.Bytes(), &e)
		whole = append(whole, e)
	}
	for in := lines(); in.Scan(); { // want reduce
		e := &event{}
		json.Unmarshal(in.Bytes(), e)
		pointers = append(pointers, e)
	}
	for in := lines(); in.Scan(); { // want ordered
		var e event
		json.Unmarshal([]byte(in.Text()), &e)
		boxed = append(boxed, [1]string{e.User})
	}
	for in := lines(); in.Scan(); { // want ordered
		var e event
		json.Unmarshal(in.Bytes(), &e)
		if len(first) < 50 {
			first = append(first, e)
		}
	}
	for in := lines(); in.Scan(); { // want ordered
		var e event
		json.Unmarshal(in.Bytes(), &e)
		remember(&e)
	}
	fmt.Println(latest, first, whole, boxed)
	if n := len(pointers); n > 0 {
		fmt.Println(*pointers[0], *pointers[n/2], *remembered[0], *remembered[n/2])
	}
}
