// Writes whose errors are checked may be made ahead only if nothing can come between them or stop the later rows.
//
//oracle:input events arg
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
)

type event struct {
	User, Action string
	Value        float64
}

func lines() *bufio.Scanner {
	f, _ := os.Open(os.Args[1])
	return bufio.NewScanner(f)
}

func parse(line []byte) (e event) {
	json.Unmarshal(line, &e)
	return e
}

func filter(w io.Writer) (rows int, err error) {
	for in := lines(); in.Scan(); rows++ { // want ordered `joined`
		if e := parse(in.Bytes()); e.Action == "buy" {
			if _, err = fmt.Fprintln(w, e.User); err != nil {
				return rows, err
			}
		}
	}
	return rows, nil
}

func main() {
	fmt.Println(filter(os.Stdout))
	closed, _ := os.Create("closed")
	closed.Close()
	fmt.Println(filter(closed))

	enc := json.NewEncoder(os.Stdout)
	for in := lines(); in.Scan(); { // want ordered `joined`
		if err := enc.Encode(parse(in.Bytes())); err != nil {
			fmt.Println(err)
		}
	}
	total := 0.0
	for in := lines(); in.Scan(); { // want ordered
		e := parse(in.Bytes())
		if total += e.Value; enc.Encode(e) != nil || total > 9000 {
			break
		}
	}
	for in := lines(); in.Scan(); { // want ordered
		e := parse(in.Bytes())
		if enc.Encode(e.User) == nil {
			os.Stdout.WriteString("written\n")
		}
	}
	written := 0
	for in := lines(); in.Scan(); { // want ordered
		if e := parse(in.Bytes()); written%100 < 50 {
			n, _ := fmt.Println(e.User)
			written += n
		}
		written++
	}
	left := make([]int, 700)
	for in := lines(); in.Scan(); { // want ordered
		if enc.Encode(parse(in.Bytes())) != nil {
			return
		}
		left = left[1:]
	}
}
