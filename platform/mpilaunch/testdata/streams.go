// Streams sums the numbers on standard input, or in a file, and ignores errors in reading them, as many scripts do.
// A line after the trailer has no reading, so a worker that looks ahead dereferences nil.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"strconv"
)

type reading struct{ n int }

func parse(line string) *reading {
	n, err := strconv.Atoi(line)
	if err != nil {
		return nil
	}
	return &reading{n}
}

func main() {
	f := os.Stdin
	if len(os.Args) > 1 {
		f, _ = os.Open(os.Args[1])
	}
	count, sum := 0, 0
	for lines := bufio.NewScanner(f); lines.Scan(); {
		n := parse(lines.Text()).n
		if n < 0 {
			break
		}
		count, sum = count+1, sum+n
	}
	if _, err := fmt.Print(count, sum, os.Getenv("SUFFIX")); err != nil {
		log.Fatal(err)
	}
}
