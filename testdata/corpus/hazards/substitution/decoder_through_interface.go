// One decoder is asked for its position through an interface. Only its own loop stays serial.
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

func total(dec *json.Decoder) (n int) {
	for { // want reduce
		var v item
		if dec.Decode(&v) != nil {
			return n
		}
		n += v.N
	}
}

func main() {
	asked := json.NewDecoder(strings.NewReader(text))
	var position interface{ InputOffset() int64 } = asked
	n := 0
	for { // want serial "through an interface"
		var v item
		if asked.Decode(&v) != nil {
			break
		}
		n += v.N
	}
	fmt.Println(n, position.InputOffset(), total(json.NewDecoder(strings.NewReader(text))))
}
