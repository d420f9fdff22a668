// Values are encoded to a stream with options, failures and methods of their own.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

type reading struct {
	Name  string
	Ratio float64
}

func parse(line string) reading {
	name, value, _ := strings.Cut(line, ";")
	x, _ := strconv.ParseFloat(value, 64)
	return reading{"<" + name, 1 / float64(int(x))}
}

func options(in *bufio.Scanner) {
	enc := json.NewEncoder(os.Stdout)
	enc.SetIndent("#", " ")
	enc.SetEscapeHTML(false)
	for in.Scan() { // want ordered "ordered: .*Encode"
		if err := enc.Encode(parse(in.Text())); err != nil {
			fmt.Println(err)
		}
	}
}

func changing(in *bufio.Scanner) {
	enc := json.NewEncoder(os.Stdout)
	for in.Scan() { // want ordered "ordered: .*enc"
		enc.SetEscapeHTML(len(in.Text())%2 == 0)
		enc.Encode(parse(in.Text()))
	}
}

type numbered string

var serial int

func (n numbered) MarshalText() ([]byte, error) {
	if serial++; serial%7 == 0 {
		return nil, errors.New("unlucky")
	}
	return fmt.Append(nil, serial, string(n)), nil
}

func stateful(in *bufio.Scanner) {
	enc := json.NewEncoder(os.Stdout)
	for in.Scan() { // want serial "Encode|serial.*MarshalText"
		fmt.Println(enc.Encode(numbered(strings.ToUpper(in.Text()))))
	}
}

type quota struct{ left int }

func (q *quota) Write(p []byte) (int, error) {
	if q.left--; q.left == 0 {
		return 0, errors.New("full")
	}
	return os.Stdout.Write(p)
}

func failing(in *bufio.Scanner) {
	enc, failures := json.NewEncoder(&quota{300}), 0
	for in.Scan() { // want ordered "ordered: .*failures"
		r := parse(in.Text())
		if enc.Encode(&r) != nil {
			failures++
		}
		r.Name = "changed"
	}
	fmt.Println(failures)
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	options(bufio.NewScanner(strings.NewReader(text)))
	changing(bufio.NewScanner(strings.NewReader(text)))
	stateful(bufio.NewScanner(strings.NewReader(text)))
	failing(bufio.NewScanner(strings.NewReader(text)))
}
