// A decoder and an encoder are embedded fields, through which replaced calls must find them.
//
//oracle:input none
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

type item struct{ N int }

var text = strings.Repeat(`{"N": 3, "Other": 12345678901234567890}`+"\n", 2000) + "{oops"

type (
	source struct{ *json.Decoder }
	filter struct {
		source
		*json.Encoder
	}
)

func main() {
	f := &filter{source{Decoder: json.NewDecoder(strings.NewReader(text))}, json.NewEncoder(os.Stdout)}
	f.UseNumber()
	f.SetIndent(
		"", // none
		" ",
	)
	defer func() { fmt.Println(f.InputOffset()) }()
	dec, enc := f.Decoder, f.Encoder
	for dec.More() { // want ordered
		var v map[string]any
		if err := dec.Decode(&v); err != nil {
			fmt.Println(err, err.(*json.SyntaxError).Offset)
			break
		}
		enc.Encode(v)
	}
}
