// Parts of a row are kept in ways that do not look like keeping.
package main

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"sort"
	"strings"
	"time"
)

func errorsKept(in *bufio.Scanner) {
	var errs []error
	for in.Scan() { // want reduce
		_, err := time.ParseDuration(in.Text())
		errs = append(errs, err)
	}
	fmt.Println(errs)
}

var lowest = make([]string, 5)

// The defer keeps this from being inlined.
func offer(s string) {
	defer func() {}()
	sort.Strings(lowest)
	lowest[0] = s
}

func sortedAndKept(in *bufio.Scanner) {
	for in.Scan() { // want ordered "ordered: .*(offer|lowest)"
		name, _, _ := strings.Cut(in.Text(), ";")
		if fmt.Sprint(len(name)) != "9" {
			offer(name)
		}
	}
	fmt.Println(lowest)
}

func nextLarge(in *bufio.Reader) []byte {
	total := 0
	for { // want ordered "ordered: .*total"
		line, err := in.ReadBytes('\n')
		if err != nil {
			return nil
		}
		if total += len(line); total > 2000 {
			return line
		}
	}
}

func firstLarge(in *bufio.Scanner) []byte {
	total := 0
	for in.Scan() { // want serial `in\.Bytes`
		if total += len(in.Bytes()); total > 2000 {
			return in.Bytes()
		}
	}
	return nil
}

func returnedBytes(in *bufio.Reader, other *bufio.Scanner) {
	first := firstLarge(other)
	a := nextLarge(in)
	b := nextLarge(in)
	for range 8 { // want serial `in\.ReadBytes|nextLarge`
		nextLarge(in)
	}
	fmt.Printf("%q %q %q\n", first, a, b)
}

func twoEndings(in *bufio.Reader) {
	for { // want reduce
		line, err := in.ReadBytes('\n')
		if err != nil {
			return
		}
		yes, no := append(line, 'y'), append(line, 'n')
		fmt.Printf("%q %q\n", yes, no)
	}
}

type table struct{ *csv.Reader }

func embedded(text string) {
	t := table{Reader: csv.NewReader(strings.NewReader(text))}
	t.Reader.Comma = ';'
	n := 0
	for { // want reduce
		record, err := t.Read()
		if err != nil {
			break
		}
		n += len(record[0])
	}
	fmt.Println(n)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	errorsKept(bufio.NewScanner(strings.NewReader(text)))
	sortedAndKept(bufio.NewScanner(strings.NewReader(text)))
	returnedBytes(bufio.NewReader(strings.NewReader(text)), bufio.NewScanner(strings.NewReader(text)))
	twoEndings(bufio.NewReader(strings.NewReader(text)))
	embedded(text)
}
