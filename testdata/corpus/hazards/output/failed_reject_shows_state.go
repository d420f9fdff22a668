// A reject cannot be written, and the caller then prints the sums, which must stop at that row.
//
//oracle:input weather arg
package main

import (
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
)

func main() {
	sums := map[string]int{}
	fmt.Println(total(sums))
	fmt.Println(sums)
}

func total(sums map[string]int) error {
	f, _ := os.Open(os.Args[1])
	defer f.Close()
	out, _ := os.Create("rejects.csv")
	out.Close()
	r, rejects := csv.NewReader(f), csv.NewWriter(out)
	defer rejects.Flush()
	r.Comma = ';'
	for { // want keyed
		rec, err := r.Read()
		if err == io.EOF {
			break
		} else if err != nil {
			return err
		}
		v, err := strconv.ParseUint(strings.Replace(rec[1], ".", "", 1), 10, 8)
		if err != nil {
			if err := rejects.Write(append(rec, err.Error())); err != nil {
				return err
			}
			continue
		}
		sums[rec[0]] += int(v)
	}
	fmt.Println(sums)
	return nil
}
