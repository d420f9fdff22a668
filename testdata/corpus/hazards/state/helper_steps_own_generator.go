// Sums each reading scaled by a random factor from a generator seeded for that row.
package main

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
)

func jitter(r *rand.Rand, v float64) float64 { return v * r.Float64() }

func main() {
	total := 0.0
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want ordered
		name, field, _ := strings.Cut(sc.Text(), ";")
		v, _ := strconv.ParseFloat(field, 64)
		r := rand.New(rand.NewPCG(uint64(len(name)), math.Float64bits(v)))
		total += jitter(r, v)
	}
	fmt.Println(total)
}
