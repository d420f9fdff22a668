// An encoder's option is set through a method value, so its values are encoded in the commit.
package main

import (
	"bufio"
	"encoding/json"
	"os"
	"strings"
)

func main() {
	enc := json.NewEncoder(os.Stdout)
	indent := enc.SetIndent
	indent(">", " ")
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered
		enc.Encode(strings.Split(strings.ToUpper(in.Text()), ";"))
	}
}
