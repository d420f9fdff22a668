// A target that serves every row has a slice, whose array the rows that are kept share, or a field that no row sets.
//
//oracle:input events arg
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
)

func lines() *bufio.Scanner {
	f, _ := os.Open(os.Args[1])
	return bufio.NewScanner(f)
}

func main() {
	var tagged struct{ Tags []string }
	var all [][]string
	for in := lines(); in.Scan(); { // want ordered
		json.Unmarshal(in.Bytes(), &tagged)
		all = append(all, tagged.Tags)
	}
	fmt.Println(all)

	var private struct {
		Action string
		prefix string
	}
	private.prefix = "p"
	counts := map[string]int{}
	for in := lines(); in.Scan(); { // want ordered
		json.Unmarshal(in.Bytes(), &private)
		counts[private.prefix+private.Action]++
	}

	var shadowed struct {
		Name  string `json:"user"`
		Other string `json:"user"`
		Base
	}
	shadowed.Other, shadowed.Base.TS = "o", 5
	for in := lines(); in.Scan(); { // want keyed+reduce
		json.Unmarshal(in.Bytes(), &shadowed)
		counts[shadowed.Name+shadowed.Other] += int(shadowed.TS & 1)
	}
	fmt.Println(counts)
}

type Base struct{ TS int64 }
