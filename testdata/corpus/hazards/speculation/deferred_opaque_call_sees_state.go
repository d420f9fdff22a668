// The commit panics, and a deferred call of opaque code, which is first given the counts then, prints them.
//
//oracle:nothresholds
package main

import (
	"bufio"
	"math"
	"os"
	"strconv"
	"strings"
	"text/template"
)

func main() {
	counts := map[string]int{}
	slots := make([]int, 600)
	tp := template.Must(template.New("").Parse("{{.}}"))
	defer tp.Execute(os.Stdout, counts)
	in := bufio.NewScanner(os.Stdin)
	t := 0.0
	for in.Scan() { // want ordered
		name, num, _ := strings.Cut(in.Text(), ";")
		v, _ := strconv.ParseFloat(num, 64)
		counts[name]++
		t += math.Abs(v)
		slots[int(t/5)]++
	}
}
