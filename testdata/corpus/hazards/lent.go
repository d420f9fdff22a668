// The reader's own memory is kept by the header's branch, handed out by a return, or asked for by a deferred call.
package main

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strings"
)

func reusing(text string) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.ReuseRecord = ';', true
	return r
}

func headerRecord(r *csv.Reader) {
	var header []string
	for { // want reduce "reuses"
		record, err := r.Read()
		if err != nil {
			break
		}
		if header == nil {
			header = record
			continue
		}
		fmt.Println(header[0], strings.ToUpper(record[0]))
	}
}

func rejectedRecords(r *csv.Reader) {
	var rejected [][]string
	n := 0
	for { // want reduce "reuses"
		record, err := r.Read()
		if err == io.EOF {
			break
		}
		if err != nil {
			rejected = append(rejected, record)
			continue
		}
		n += len(strings.ToUpper(record[0]))
	}
	fmt.Println(n, rejected)
}

func headerBytes(in *bufio.Scanner) {
	var header []byte
	for in.Scan() { // want serial `in\.Bytes`
		if header == nil {
			header = in.Bytes()
			continue
		}
		fmt.Printf("%q %q\n", header, in.Text())
	}
}

func recordAfter(r *csv.Reader, size int) []string {
	for { // want ordered "ordered: .*size"
		record, err := r.Read()
		if err != nil {
			return nil
		}
		if size -= len(strings.ToUpper(record[0])); size < 0 {
			return record
		}
	}
}

func find(in *bufio.Scanner, suffix string) []byte {
	for in.Scan() { // want serial `in\.Bytes`
		if strings.HasSuffix(strings.ToUpper(in.Text()), suffix) {
			return in.Bytes()
		}
	}
	return nil
}

func findAndCopy(in *bufio.Scanner, suffix string) []byte {
	for in.Scan() { // want reduce
		if strings.HasSuffix(strings.ToUpper(in.Text()), suffix) {
			return in.Bytes()
		}
	}
	return nil
}

func lastWords(in *bufio.Scanner) {
	defer func() { fmt.Printf("stopped at %q\n", in.Text()) }()
	counts, n := make([]int, 5000), 0
	for in.Scan() { // want serial `last row|in\.Text`
		n += len(strings.ToUpper(in.Text()))
		counts[n]++
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	headerRecord(reusing(text))
	rejectedRecords(reusing("a;b\nc\n" + text))
	headerBytes(bufio.NewScanner(strings.NewReader(text)))

	r := reusing(text)
	a := recordAfter(r, 2000)
	b := recordAfter(r, 2000)
	fmt.Println(a, b)

	in := bufio.NewScanner(strings.NewReader(text))
	first := find(in, "7.7")
	second := find(in, "33.3")
	fmt.Printf("%q %q\n", first, second)

	fmt.Printf("%q\n", findAndCopy(bufio.NewScanner(strings.NewReader(text)), "7.7"))
	lastWords(bufio.NewScanner(strings.NewReader(text)))
}
