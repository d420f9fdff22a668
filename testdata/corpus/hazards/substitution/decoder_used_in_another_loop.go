// A decoder that one stage reads ahead is also used by the commit of another.
//
//oracle:input none
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

type item struct{ N int }

var text = strings.Repeat(`{"N": 3, "Other": 12345678901234567890}`+"\n", 2000) + "{oops"

func main() {
	dec := json.NewDecoder(strings.NewReader(text))
	n := 0
	for in := bufio.NewScanner(strings.NewReader(text[:20_000])); in.Scan(); { // want ordered
		var v item
		x, _ := strconv.ParseFloat(strings.ToUpper(strings.Repeat(in.Text(), 9)), 64)
		dec.Decode(&v)
		n += v.N + int(x)
	}
	for { // want reduce
		var v item
		if err := dec.Decode(&v); err != nil {
			fmt.Println(n, dec.InputOffset(), err.(*json.SyntaxError).Offset)
			return
		}
		n += v.N
	}
}
