// Labelled jumps, fallthrough and type switches must keep their targets when they are written again.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

type failure struct{ line string }

func (f *failure) Error() string { return "bad " + f.line }

func check(line string) (err error) {
	var f *failure
	if strings.Contains(line, "7") {
		f = &failure{line}
	}
	if len(line)%2 == 0 {
		return f
	}
	return
}

func control(in *bufio.Scanner) {
	count := 0
rows:
	for in.Scan() { // want ordered "ordered: .*count"
		line := in.Text()
	letters:
		for i, r := range line {
			switch line := line[i:]; {
			case r == '9':
				continue rows
			case r == ';' && count%3 == 0:
				break letters
			default:
				if r > 127 {
					break
				}
				count++
				fallthrough
			case r == 'k', len(line) == 2:
				count ^= i
			}
		}
		var v any = check(line)
		if len(line)%5 == 0 {
			v = len(line)
		}
		switch v := v.(type) {
		case nil:
			fmt.Println("nil", v)
		case *failure:
			fmt.Println(v == nil, errors.Is(v, io.EOF))
		case int, string:
			fmt.Println(v, count)
		}
	}
}

func main() {
	data, _ := io.ReadAll(os.Stdin)
	text := string(data[:min(len(data), 50_000)])
	control(bufio.NewScanner(strings.NewReader(text)))
}
