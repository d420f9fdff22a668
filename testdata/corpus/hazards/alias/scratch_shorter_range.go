// A slice is filled by a range over another one, which may be shorter, so that an earlier row's elements are left.
package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"
)

func medians(weights []int, scores []int, names []string) (sum int) {
	for _, name := range names { // want reduce
		for i, w := range weights {
			scores[i] = strings.Count(name, "a")*w + len(name)%w
		}
		slices.Sort(scores)
		sum += scores[len(scores)/2]
	}
	return sum
}

func main() {
	var names []string
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want reduce
		names = append(names, in.Text())
	}
	weights := []int{3, 5, 7, 11, 13}
	for _, n := range []int{5, 2} {
		fmt.Println(medians(weights[:n], make([]int, 5), names))
	}
}
