// Lists of matches outlive their rows, and two appends to one share its spare room.
package main

import (
	"bufio"
	"fmt"
	"os"
	"regexp"
)

var row, digit = regexp.MustCompile(`^(.*);(-)?(\d+)`), regexp.MustCompile(`\d`)

func main() {
	var kept [][]string
	var previous []string
	in := bufio.NewScanner(os.Stdin)
	for in.Scan() { // want ordered+reduce
		kept = append(kept, row.FindStringSubmatch(in.Text())) // want "specialised"
		digits := digit.FindAllString(in.Text(), -1)
		a, b := append(digits, "a"), append(digits, "b")
		fmt.Println(a, b, cap(digits))
		m := row.FindStringSubmatch(in.Text())
		if len(m) > 0 && len(previous) > 0 {
			fmt.Println(m[1], previous[1])
		}
		previous = m
	}
	fmt.Println(kept)
}
