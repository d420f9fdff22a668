// Raises a flag's value with flag.Set part-way through a loop that reads the flag's variable.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
)

var pattern = regexp.MustCompile(`^(.*);(-?\d+)\.\d$`)

func main() {
	var scale int
	flag.IntVar(&scale, "scale", 1, "")
	flag.Parse()
	data, _ := io.ReadAll(os.Stdin)
	total := 0
	for _, line := range strings.Fields(string(data)) { // want ordered
		whole := pattern.FindStringSubmatch(line)[2]
		v, _ := strconv.Atoi(whole)
		if v > 55 {
			flag.Set("scale", whole)
		}
		total += scale * v
	}
	fmt.Println(total)
}
