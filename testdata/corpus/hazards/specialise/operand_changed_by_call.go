// A call among the operands of a print changes the operands before it. Go does not say which value is printed.
package main

import (
	"bufio"
	"fmt"
	"os"
)

type state struct {
	n    int
	x    float64
	s    string
	b    []byte
	c    byte
	on   bool
	pair [2]byte
}

var global state

func main() {
	var local state
	p := &global
	step := func(line string) int {
		local = state{local.n + 1, local.x + 1, line, []byte(line), local.c + 1, !local.on, [2]byte{local.c, 1}}
		global, p = local, &state{n: -local.n, c: -local.c}
		return len(line)
	}
	in := bufio.NewScanner(os.Stdin)
	for line := ""; line != "end" && in.Scan(); { // want serial
		line = in.Text()
		fmt.Printf("%d %v %s %s %d\n", local.n, local.x, local.s, local.b, step(line)) // want "specialised"
		fmt.Println(global.n, p.n, global.s+"!", int16(local.n), float32(p.n), step(line))
		fmt.Printf("%d %t %x %t %d %d\n", local.c, local.on, local.pair, local.n%2 == 0, p.c, step(line))
		fmt.Printf("%d %d %t %x\n", step(line), local.c, local.on, local.pair) // want "specialised"
	}
}
