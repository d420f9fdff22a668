// Rows hold pointers through which a library writes after they are loaded: a flag's, and one that a decoder reuses.
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
)

type rated struct {
	size int
	rate *float64
}

type decoded struct {
	Size  int
	Count *int
}

func main() {
	rate := flag.Float64("rate", 1, "")
	var rows []rated
	var all []decoded
	var last decoded
	for in := bufio.NewScanner(os.Stdin); in.Scan(); { // want ordered+reduce
		json.Unmarshal(fmt.Appendf(nil, `{"Size":1,"Count":%d}`, len(in.Text())), &last)
		rows = append(rows, rated{len(in.Text()), rate})
		all = append(all, last)
	}
	flag.Set("rate", "3")
	sum, count := 0.0, 0
	for _, r := range rows { // want serial
		sum += *r.rate * float64(r.size)
	}
	for _, d := range all { // want serial
		count += *d.Count
	}
	fmt.Println(sum, count)
}
