// One call makes two decoders, and a copy of the second would miss its correction of offsets.
//
//oracle:input none
package main

import (
	"encoding/json"
	"fmt"
	"strings"
)

type item struct{ N int }

var text = strings.Repeat(`{"N": 3, "Other": 12345678901234567890}`+"\n", 2000) + "{oops"

func open() *json.Decoder { return json.NewDecoder(strings.NewReader(text)) }

func main() {
	first, second := open(), *open()
	n := 0
	for { // want serial "is copied"
		var v item
		if first.Decode(&v) != nil {
			break
		}
		n += v.N
	}
	fmt.Println(n, second.More())
}
