// An option is set through a method value, where the runtime would not hear of it.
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

func main() {
	dec := json.NewDecoder(strings.NewReader(text))
	option := dec.UseNumber
	option()
	n := 0
	for { // want serial "method value"
		var v map[string]any
		if err := dec.Decode(&v); err != nil {
			fmt.Println(n, err)
			return
		}
		n += len(fmt.Sprint(v["Other"]))
	}
}
