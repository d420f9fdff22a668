// The commit panics in a function that a template calls. That recovers, and the script goes on to print the counts.
//
//oracle:nothresholds
package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"text/template"
)

var counts = map[string]int{}
var lines []string
var slots = make([]int, 600)

func load() string {
	t := 0.0
	for _, line := range lines { // want ordered
		name, num, _ := strings.Cut(line, ";")
		v, _ := strconv.ParseFloat(num, 64)
		counts[name]++
		t += math.Abs(v)
		slots[int(t/5)]++
	}
	return "ok"
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	lines = strings.Split(string(data), "\n")
	err := template.Must(template.New("").Funcs(template.FuncMap{"load": load}).Parse("{{load}}")).Execute(os.Stdout, nil)
	fmt.Println(err != nil, counts)
}
