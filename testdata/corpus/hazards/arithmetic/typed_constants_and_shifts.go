// Constants, shifts, complex numbers and generic arithmetic must keep their types when they are written again.
package main

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"time"
)

type celsius float32

type flags uint8

const (
	cold flags = 1 << iota
	warm
	third = 1.0 / 3
	huge  = 1 << 62
)

func (c celsius) String() string { return strconv.FormatFloat(float64(c), 'g', -1, 32) + "C" }

func halve[T ~int | ~float32](label string, x T) (string, T) { return label[:1], x/2 + T(1)/T(3) }

func numbers(in *bufio.Scanner) {
	for in.Scan() { // want reduce
		n := len(in.Text())
		var f flags = 1 << n >> 3
		f &^= cold | warm
		c := celsius(n) * third
		u := ^uint16(n) - -0
		x := 1 << (n % 5) * 2
		z := complex(float32(n), -1) * (2 - 0.5i)
		n -= -n - (1 - n)
		n <<= 1
		fmt.Println(f, c, u, x, z, real(z), - -n, huge*n, 'a'+n, byte(n)+'z', min(c, 4), max(1, 2.5, float64(n)), math.MaxUint64-uint64(n))
		fmt.Printf("%T %T %T %T %v\n", x, 'a', min(1, f), time.Second*2, -0.0*float64(-n))
		fmt.Println(halve(in.Text()+"x", c))
		fmt.Println(halve(in.Text()+"x", n))
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	numbers(bufio.NewScanner(strings.NewReader(text)))
}
