// The script leaves a decoder early, and asks how much it has read beyond the last value.
//
//oracle:input events stdin
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
)

func main() {
	d := json.NewDecoder(os.Stdin)
	for { // want serial "d.Buffered"
		var v struct{ User string }
		if d.Decode(&v) != nil || len(v.User) > 6 {
			break
		}
		fmt.Println(v.User)
	}
	fmt.Println(d.Buffered().(*bytes.Reader).Len())
}
