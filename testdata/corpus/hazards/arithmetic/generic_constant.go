// Inlines a generic helper that negates a converted constant.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func orZero[T float32 | float64](s string) T {
	v, err := strconv.ParseFloat(s, 64)
	if err != nil || v < 0 {
		return -T(0)
	}
	return T(v)
}

func main() {
	sc := bufio.NewScanner(os.Stdin)
	for sc.Scan() { // want reduce
		fmt.Println(orZero[float64](strings.Split(sc.Text(), ";")[1]))
	}
}
