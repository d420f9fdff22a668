// The ways to read text, one function each.
//
//oracle:input text arg
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"io/ioutil"
	"os"
	"strings"
)

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func words(in io.Reader) map[string]int {
	counts := map[string]int{}
	s := bufio.NewScanner(in)
	s.Split(bufio.ScanWords)
	for s.Scan() { // want keyed
		counts[strings.ToLower(s.Text())]++
	}
	return counts
}

func strs(in io.Reader) map[int]int {
	counts := map[int]int{}
	r := bufio.NewReader(in)
	for { // want keyed
		line, err := r.ReadString('\n')
		if len(line) > 0 {
			counts[len(strings.Fields(line))]++
		}
		if err != nil {
			return counts
		}
	}
}

func byteLines(in io.Reader) map[string]int {
	counts := map[string]int{}
	r := bufio.NewReaderSize(in, 64)
	for { // want keyed
		line, err := r.ReadBytes('\n')
		if err == io.EOF {
			break
		}
		check(err)
		for _, word := range bytes.Fields(line) {
			counts[string(word)]++
		}
	}
	return counts
}

func readLines(in io.Reader) (long, commas int) {
	r := bufio.NewReader(in)
	for line, more, err := r.ReadLine(); err == nil; line, more, err = r.ReadLine() { // want reduce
		if more {
			long++
		}
		commas += bytes.Count(bytes.ToLower(line), []byte(","))
	}
	return
}

func scannedBytes(in io.Reader) map[string]int {
	counts := map[string]int{}
	s := bufio.NewScanner(in)
	s.Buffer(make([]byte, 1024), 1<<20)
	for s.Scan() { // want keyed
		if i := bytes.IndexByte(s.Bytes(), ' '); i > 0 {
			counts[string(s.Bytes()[:i])]++
		}
	}
	return counts
}

func whole(path string) (a, b, c, d map[string]int) {
	a, b, c, d = map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}
	data := must(ioutil.ReadFile(path))
	for _, line := range strings.Split(string(data), "\n") { // want keyed
		for _, word := range strings.Fields(line) {
			a[strings.Trim(word, ",")]++
		}
	}
	for line := range strings.Lines(string(data)) { // want keyed
		for word := range strings.FieldsSeq(line) {
			b[strings.ToUpper(word)]++
		}
	}
	for line := range bytes.Lines(data) { // want keyed
		first, _, _ := bytes.Cut(bytes.ToLower(line), []byte(" "))
		c[string(first)] += len(bytes.Fields(line))
	}
	for _, line := range bytes.Split(must(ioutil.ReadAll(must(os.Open(path)))), []byte("\n")) { // want keyed
		for _, word := range bytes.Fields(line) {
			d[string(word)]++
		}
	}
	return
}

func main() {
	path := os.Args[1]
	fmt.Println(words(must(os.Open(path))))
	fmt.Println(strs(must(os.Open(path))))
	fmt.Println(byteLines(must(os.Open(path))))
	fmt.Println(readLines(must(os.Open(path))))
	fmt.Println(scannedBytes(strings.NewReader(string(must(os.ReadFile(path))))))
	fmt.Println(whole(path))
}
