// Gives a template, whose package cannot be followed, a function that reads one map while the loop fills that and another.
//
//oracle:nothresholds
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"text/template"
)

func main() {
	seen, lengths := map[string]int{}, map[string]int{}
	t := template.Must(template.New("").Funcs(template.FuncMap{"keys": func() int { return len(seen) }}).Parse("{{keys}} {{.}}\n"))
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered+keyed
		name, text, _ := strings.Cut(strings.ToUpper(strings.Repeat(in.Text(), 3)), ";")
		seen[name]++
		lengths[strings.ToTitle(name)] += len(strings.Fields(strings.ReplaceAll(text, ".", " ")))
		if seen[name] == 2 {
			t.Execute(os.Stdout, name)
		}
	}
	fmt.Println(lengths)
}
