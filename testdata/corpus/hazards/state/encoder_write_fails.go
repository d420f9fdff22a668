// An encoder's writer fails once, and the value is changed after it is encoded.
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
	failing(bufio.NewScanner(strings.NewReader(text)))
}
