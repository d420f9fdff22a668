// Memory that has a second name inside a library: a copied struct's digits, a buffer's bytes, a logger's output.
// And scratch memory whose address matters.
package main

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"log"
	"log/slog"
	"math"
	"math/big"
	"os"
	"strings"
)

func copied(in *bufio.Scanner) {
	var base big.Int
	base.SetInt64(1000)
	base.Mul(&base, &base)
	for in.Scan() { // want ordered "ordered: .*v\\b"
		v := base
		v.Add(&v, big.NewInt(int64(len(strings.ToUpper(in.Text())))))
		fmt.Println(v.String())
	}
}

func given(in *bufio.Scanner) {
	backing := make([]byte, 0, 1<<17)
	buf := bytes.NewBuffer(backing)
	for in.Scan() { // want ordered "ordered: .*buf"
		buf.Reset()
		buf.WriteString(strings.ToUpper(in.Text()))
		fmt.Println(buf.Len())
	}
	fmt.Printf("%q\n", backing[:20])
}

func borrowed(in *bufio.Scanner) {
	var buf bytes.Buffer
	buf.WriteString("the first contents")
	view := buf.Bytes()
	for in.Scan() { // want ordered "ordered: .*buf"
		buf.Reset()
		buf.WriteString(in.Text())
		fmt.Println(strings.ToUpper(string(view)))
	}
}

func lockstep(in *bufio.Scanner, text string) {
	other := csv.NewReader(strings.NewReader(text))
	other.Comma, other.ReuseRecord = ';', true
	header, _ := other.Read()
	raw := bufio.NewReader(strings.NewReader(text))
	start, _ := raw.Peek(5)
	for in.Scan() { // want ordered "ordered: .*other" "ordered: .*raw"
		other.Read()
		raw.Discard(40)
		fmt.Println(header, strings.ToUpper(in.Text()))
		fmt.Println(string(start))
	}
}

func churn(record []string) (s float64) {
	for range 1_000_000 {
		s = s/2 + math.Sin(float64(len(record[0])))
	}
	return s
}

func skip(r *csv.Reader) (s float64) {
	r.Read()
	return churn([]string{"other"})
}

func early(text string) {
	r := csv.NewReader(strings.NewReader("first\nthe second\n" + text))
	r.ReuseRecord = true
	record, _ := r.Read()
	a := skip(r)
	b := churn(record)
	fmt.Println(a, b)
}

type cell struct{ n int }

func compared(in *bufio.Scanner) {
	p := new(cell)
	q, labels := p, map[*cell]string{p: "current"}
	for in.Scan() { // want ordered `ordered: .*\*p`
		*p = cell{len(in.Text())}
		fmt.Println(p == q, labels[p], strings.ToUpper(in.Text()))
	}
}

func alone(in *bufio.Scanner) {
	var buf bytes.Buffer
	for in.Scan() { // want reduce
		buf.Reset()
		buf.WriteString(strings.ToUpper(in.Text()))
		fmt.Println(buf.String())
	}
}

type progress struct{}

var rows int

func (progress) LogValue() slog.Value { return slog.IntValue(rows) }

func valued(in *bufio.Scanner) {
	for in.Scan() { // want ordered "ordered: .*rows"
		rows++
		slog.Info(strings.ToUpper(in.Text()), "at", progress{})
	}
}

type meter struct{ lines int }

func (m *meter) Write(p []byte) (int, error) {
	m.lines++
	return len(p), nil
}

func forwarded(in *bufio.Scanner) {
	var m meter
	log.SetOutput(&m)
	for in.Scan() { // want ordered "ordered: .*slog"
		slog.Info(in.Text())
		fmt.Println(m.lines, strings.ToUpper(in.Text()))
	}
}

func handled(in *bufio.Scanner) {
	var m meter
	slog.SetDefault(slog.New(slog.NewTextHandler(&m, nil)))
	for in.Scan() { // want ordered "ordered: .*log"
		log.Print(in.Text())
		fmt.Println(m.lines, strings.ToUpper(in.Text()))
	}
}

func main() {
	log.SetFlags(0)
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	copied(bufio.NewScanner(strings.NewReader(text)))
	given(bufio.NewScanner(strings.NewReader(text)))
	borrowed(bufio.NewScanner(strings.NewReader(text)))
	lockstep(bufio.NewScanner(strings.NewReader(text)), text)
	early(text)
	compared(bufio.NewScanner(strings.NewReader(text)))
	alone(bufio.NewScanner(strings.NewReader(text)))
	valued(bufio.NewScanner(strings.NewReader(text)))
	forwarded(bufio.NewScanner(strings.NewReader(text)))
	handled(bufio.NewScanner(strings.NewReader(text)))
}
