// A local struct embeds an alias and has a blank field, and its field names are printed.
package main

import (
	"fmt"
	"io"
	"os"
	"strings"
)

func oddFields(lines []string) {
	type base struct{ name string }
	type Named = base
	type record struct {
		Named
		_ int
	}
	var all []record
	for _, line := range lines { // want reduce
		all = append(all, record{Named{strings.ToUpper(line)}, 0})
	}
	fmt.Printf("%+v\n", all)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	lines := strings.Fields(text)
	oddFields(lines)
}
