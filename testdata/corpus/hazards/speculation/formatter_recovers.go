// The commit panics in a String method. Package fmt recovers, and the script goes on to print the counts.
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
)

var counts = map[string]int{}
var lines []string
var slots = make([]int, 600)

type report struct{}

func (report) String() string {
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
	fmt.Println(report{})
	fmt.Println(counts)
}
