// A value that does not decode changes what the later rows are computed from.
//
//oracle:input events stdin
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

func main() {
	data, _ := io.ReadAll(os.Stdin)
	dec := json.NewDecoder(strings.NewReader(strings.ReplaceAll(string(data), `77,"user":`, `77,"user":1,"x":`)))
	counts, prefix := map[string]int{}, ""
	for dec.More() { // want ordered
		var e struct{ User, Action string }
		err := dec.Decode(&e)
		if _, wrongType := err.(*json.UnmarshalTypeError); err != nil && !wrongType {
			break
		} else if err != nil {
			prefix += "x"
			continue
		}
		counts[prefix+e.Action]++
	}
	fmt.Println(counts)
}
