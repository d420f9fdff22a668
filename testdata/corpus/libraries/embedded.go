// The script's types embed a library's, whose methods a decoder and a print then find on them.
//
//oracle:input events arg
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"os"
)

type source struct{ *os.File }

type total struct{ big.Int }

func open() source {
	f, _ := os.Open(os.Args[1])
	return source{f}
}

func main() {
	for d := json.NewDecoder(open()); ; { // want reduce
		var v struct{ User string }
		if d.Decode(&v) != nil {
			break
		}
		fmt.Println(v.User)
	}

	t := &total{}
	for in := bufio.NewScanner(open()); in.Scan(); { // want ordered "ordered: t"
		t.Add(&t.Int, big.NewInt(int64(len(in.Text()))))
		fmt.Println(in.Text(), t)
	}

	s := open()
	d := json.NewDecoder(s)
	for { // want serial "d.Buffered|io.ReadAll"
		var v struct{ User string }
		if d.Decode(&v) != nil {
			break
		}
		fmt.Println(v.User)
	}
	rest, _ := io.ReadAll(io.MultiReader(d.Buffered(), s))
	fmt.Println(len(rest))
}
