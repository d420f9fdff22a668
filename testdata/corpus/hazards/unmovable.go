// Types, limits and readers that generated code must spell with care, or leave alone.
package main

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
)

func paired(text string) {
	rw := bufio.NewReadWriter(bufio.NewReader(strings.NewReader("")), bufio.NewWriter(os.Stdout))
	defer rw.Flush()
	n := 0
	for in := bufio.NewScanner(strings.NewReader(text)); in.Scan(); { // want serial "NewReadWriter"
		n += len(strings.ToUpper(in.Text()))
	}
	fmt.Fprintln(rw, n)
}

func endless() {
	for i := 0; i <= math.MaxInt; i++ { // want serial "limit"
		if fmt.Sprint(i) == "5000" {
			break
		}
	}
}

func shadowing(stats []string) {
	if lines := stats; len(lines) > 0 {
		type stats struct{ name string }
		var all []stats
		for _, line := range lines { // want serial "stats"
			all = append(all, stats{strings.ToUpper(line)})
		}
		fmt.Println(all)
	}
}

func oddFields(lines []string) {
	type base struct{ name string }
	type Named = base
	type record struct {
		Named
		_ int
	}
	var all []record
	for _, line := range lines { // want reduce
		all = append(all, record{Named{strings.ToUpper(line)}, 0})
	}
	fmt.Printf("%+v\n", all)
}

type sink interface{ add(int) }

type total struct{ n int }

func (t *total) add(n int) { t.n += n }

func dropped(lines []string) {
	defer func() { fmt.Println(recover()) }()
	var to sink = &total{}
	n := 0
	for _, line := range lines { // want ordered "ordered: .*to"
		size := len(fmt.Sprint(strings.ToUpper(line), line))
		if n += size; n > 10_000 {
			to = nil
		}
		to.add(size)
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	lines := strings.Fields(text)
	paired(text)
	endless()
	shadowing(lines)
	oddFields(lines)
	dropped(lines)
}
