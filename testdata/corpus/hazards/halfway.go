// Updates that are begun and not finished, or that fail where no row can foresee it.
package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

func abandoned(in *bufio.Scanner) {
	total := 0
	for in.Scan() { // want ordered "ordered: .*total"
		next := total + len(in.Text())
		if strings.Contains(in.Text(), "-") {
			continue
		}
		total = next
	}
	fmt.Println(total)
}

func outOfRange(in *bufio.Scanner) {
	weights := make([]int, 5)
	totals := map[string]int{}
	defer func() { fmt.Println(recover(), totals) }()
	for in.Scan() { // want ordered "ordered: .*totals" "panic"
		line := in.Text()
		key, size := strings.ToUpper(line[:2]), strings.Index(line, ";24.9")+1
		n := totals[key]
		for range [2]int{} {
			n += weights[size] + 1
			if n%3 == 0 {
				break
			}
		}
		totals[key] = n
	}
}

func captured(in *bufio.Reader) {
	var earlier []func() int
	total := 0
	for i := 0; ; i++ { // want serial "captur"
		earlier = append(earlier, func() int { return i })
		line, err := in.ReadString('\n')
		if err != nil {
			break
		}
		total += len(strings.ToUpper(line))
	}
	for _, f := range earlier {
		total = total*31 + f()
	}
	fmt.Println(total)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	abandoned(bufio.NewScanner(strings.NewReader(text)))
	outOfRange(bufio.NewScanner(strings.NewReader(text)))
	captured(bufio.NewReader(strings.NewReader(text)))
}
