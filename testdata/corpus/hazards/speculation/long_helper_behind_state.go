// At each new record low, compounds a rate over a number of steps that the reading gives.
package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

func compound(rate float64, steps int) float64 {
	x := 1.0
	for range steps {
		x *= rate
	}
	return x
}

func main() {
	lowest := 10.0
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want reduce
		name, field, _ := strings.Cut(sc.Text(), ";")
		v, _ := strconv.ParseFloat(field, 64)
		if v < lowest {
			lowest = v
			fmt.Println(name, compound(1.0001, int(math.Exp(v))))
		}
	}
}
