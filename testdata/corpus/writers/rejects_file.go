// Bad rows go to a file, and a failure to write one returns. Nothing sees the sums after that.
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
	fmt.Println(total(map[string]int{}))
}

func total(sums map[string]int) error {
	f, _ := os.Open(os.Args[1])
	defer f.Close()
	out, _ := os.Create("rejects.csv")
	defer out.Close()
	r, rejects := csv.NewReader(f), csv.NewWriter(out)
	defer rejects.Flush()
	r.Comma = ';'
	for { // want keyed "bad rows are prepared too"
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
