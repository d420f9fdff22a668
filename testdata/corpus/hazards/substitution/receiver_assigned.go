// A method of a list becomes a function by a change to each call. These assign to their receivers, or are called in other ways.
package main

import (
	"bufio"
	"fmt"
	"os"
)

type lines []string

func (l lines) with(line string) lines {
	l = append(l, line)
	return l
}

type sizes []int

func (s sizes) sum() (sum int) {
	for _, n := range s {
		sum += n
	}
	return sum
}

type widths []int

func (w widths) within(low, high int) (count int) {
	for _, n := range w {
		if low <= n && n <= high {
			count++
		}
	}
	return count
}

func bounds() (low, high int) { return 8, 10 }

func main() {
	var l lines
	var s sizes
	var w widths
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
		l = l.with(in.Text())
		s = append(s, len(in.Text()))
		w = append(w, len(in.Text()))
	}
	for _, line := range l { // want reduce
		fmt.Println(line)
	}
	fmt.Println(sizes.sum(s), w.within(bounds()))
}
