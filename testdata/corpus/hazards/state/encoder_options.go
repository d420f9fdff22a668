// An encoder's options decide its bytes, whether they are set before the loop or in it.
package main

import (
	"bufio"
	"encoding/json"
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

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	options(bufio.NewScanner(strings.NewReader(text)))
	changing(bufio.NewScanner(strings.NewReader(text)))
}
