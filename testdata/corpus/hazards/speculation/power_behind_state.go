// At each new record low, prints the size of 3 to a power that the reading gives.
package main

import (
	"bufio"
	"fmt"
	"math"
	"math/big"
	"os"
	"strconv"
	"strings"
)

func main() {
	lowest := 10.0
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want ordered
		_, field, _ := strings.Cut(sc.Text(), ";")
		v, _ := strconv.ParseFloat(field, 64)
		if v < lowest {
			lowest = v
			fmt.Println(new(big.Int).Exp(big.NewInt(3), big.NewInt(int64(math.Exp(v))), nil).BitLen())
		}
	}
}
