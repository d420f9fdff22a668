// An inlined helper's constant result must not take part in exact constant arithmetic, or lose its type.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

type answer bool

func (a answer) String() string { return map[answer]string{true: "yes", false: "no"}[a] }

var calls int

func tenth(string) float64 { calls++; return 0.1 }

func one(string) uint8 { calls++; return 1 }

func constants(in *bufio.Scanner) {
	for in.Scan() { // want ordered+reduce "ordered: .*calls"
		line := in.Text()
		fmt.Println(tenth(line)*3, one(line)<<len(line))
		var both answer = len(line) > 10 && line[1] == 's'
		fmt.Println(both)
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	constants(bufio.NewScanner(strings.NewReader(text)))
}
