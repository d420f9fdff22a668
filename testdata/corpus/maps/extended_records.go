// A join writes each record out with more fields, or as it is, and builds neither.
//
//oracle:input sales arg
package main

import (
	"encoding/csv"
	"fmt"
	"os"
)

func open() *csv.Reader {
	f, _ := os.Open(os.Args[1])
	return csv.NewReader(f)
}

func main() {
	firsts := map[string][2]string{} // want "stays in partitions"
	for r := open(); ; {             // want keyed
		rec, err := r.Read()
		if err != nil {
			break
		}
		if len(rec[0])%2 == 1 {
			firsts[rec[0]] = [2]string{rec[1], rec[len(rec)-1]}
		}
	}
	w := csv.NewWriter(os.Stdout)
	for r := open(); ; { // want ordered
		rec, err := r.Read()
		if err != nil {
			break
		}
		first, ok := firsts[rec[0]]
		if !ok {
			w.Write(rec)
			continue
		}
		long, short := append(rec, first[0], first[1], "a,b"), append(rec, rec[2])
		w.Write(short)
		w.Write(long)
	}
	w.Flush()
	fmt.Println(w.Error())
}
