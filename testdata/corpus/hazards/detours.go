// State decides which way a row goes, while prepare takes every way.
package main

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
)

type node struct {
	n    int
	next *node
	tags []string
}

func publishedThenChanged(in *bufio.Scanner) {
	var head *node
	total := 0
	for in.Scan() { // want ordered "ordered: .*head"
		p := &node{n: len(strings.ToUpper(in.Text())), next: head}
		head = p
		if p.next != nil {
			total += p.next.n
			p.next.n++
		}
		p.n *= 2
		total += p.n
	}
	fmt.Println(total)
}

func seenInALaterTurn(in *bufio.Scanner) {
	total := 0
	for in.Scan() { // want ordered "ordered: .*total"
		window := make([]int, 2)
		for _, r := range strings.ToUpper(in.Text()) {
			if total += int(r); total%11 == 0 {
				fmt.Println(window)
			}
			window[0], window[1] = window[1], int(r)
		}
	}
}

func leftThenSeen(in *bufio.Scanner) (last *node) {
	total := 0
	defer func() { fmt.Println(recover(), last.n, last.tags) }()
	for in.Scan() { // want ordered "ordered: .*last"
		p := &node{tags: strings.Split(in.Text(), ";")}
		last = p
		total += len(p.tags[0])
		p.n = 1 / (1 - min(total/5000, 1))
		p.tags[0] = "finished"
	}
	return last
}

func pieces(line string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		buf := make([]byte, 2)
		for i := 0; i < len(line)-2; i += 2 {
			if copy(buf, line[i:]); !yield(buf) {
				return
			}
		}
	}
}

func yielded(in *bufio.Scanner) {
	for in.Scan() { // want serial "Write"
		for piece := range pieces(strings.ToUpper(in.Text())) {
			os.Stdout.Write(piece)
		}
	}
}

func appendedInPlace(in *bufio.Scanner) {
	total := 0
	for in.Scan() { // want ordered "ordered: .*total"
		base := append(make([]int, 0, 4), len(strings.ToUpper(in.Text())))
		a := append(base, 1)
		if total += base[0]; total%2 == 0 {
			_ = append(base, 2)
		}
		fmt.Println(a)
	}
}

func sharedGroups(in *bufio.Scanner) {
	groups := map[string]*node{}
	for in.Scan() { // want ordered "ordered: .*groups"
		both := &node{}
		for _, key := range strings.Split(in.Text(), ";") {
			key = key[:min(len(key), 2)]
			if groups[key] == nil {
				groups[key] = both
			}
			groups[key].n = groups[key].n*3 + len(key)
		}
	}
	fmt.Println(groups["Sk"], groups["13"], len(groups))
}

func smoothed(lines []string) {
	xs := make([]float64, len(lines))
	for i, line := range lines { // want reduce
		_, value, _ := strings.Cut(line, ";")
		xs[i], _ = strconv.ParseFloat(value, 64)
	}
	ys := xs[min(1, len(xs)):]
	for i := range ys { // want reduce
		ys[i] = float64(len(fmt.Sprint(xs[i], ys[i])))
	}
	grown := slices.Clone(lines)
	for i, line := range grown { // want serial "line|grown"
		if i%100 == 0 {
			grown = append(grown[:i+1], grown[i:]...)
		}
		grown[i] = strings.ToUpper(line) + grown[i][:1]
	}
	fmt.Println(xs, grown)
}

var registry = []*node{{}, {}}

func registered(yield func(*node) bool) { _ = yield(registry[0]) && yield(registry[1]) }

func collectedPointers(in *bufio.Scanner) {
	for in.Scan() { // want ordered "ordered: .*p.n"
		p := slices.Collect(registered)[len(strings.ToUpper(in.Text()))%2]
		p.n = p.n*31 + len(in.Text())
	}
	fmt.Println(registry[0].n, registry[1].n)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	publishedThenChanged(bufio.NewScanner(strings.NewReader(text)))
	seenInALaterTurn(bufio.NewScanner(strings.NewReader(text)))
	leftThenSeen(bufio.NewScanner(strings.NewReader("a;b\n" + text)))
	yielded(bufio.NewScanner(strings.NewReader(text)))
	appendedInPlace(bufio.NewScanner(strings.NewReader(text)))
	sharedGroups(bufio.NewScanner(strings.NewReader(text)))
	smoothed(strings.Fields(text))
	collectedPointers(bufio.NewScanner(strings.NewReader(text)))
}
