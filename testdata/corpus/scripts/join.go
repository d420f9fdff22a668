// Join writes each payment with its account's owner and branch.
package main

import (
	"encoding/csv"
	"errors"
	"io"
	"log"
	"os"
	"path/filepath"
)

type account struct{ owner, branch string }

func table(name string) *csv.Reader {
	f, err := os.Open(filepath.Join(os.Args[1], name))
	if err != nil {
		log.Fatal(err)
	}
	r := csv.NewReader(f)
	if _, err := r.Read(); err != nil {
		log.Fatalf("%s: no header: %v", name, err)
	}
	return r
}

func main() {
	accounts := make(map[string]account) // want "all of it can spill"
	for r := table("accounts.csv"); ; {  // want keyed
		rec, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		accounts[rec[0]] = account{owner: rec[1], branch: rec[2]}
	}

	w := csv.NewWriter(os.Stdout)
	for r := table("payments.csv"); ; { // want ordered
		rec, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		if a, ok := accounts[rec[1]]; ok {
			w.Write(append(rec, a.owner, a.branch))
		}
	}
	w.Flush()
	if err := w.Error(); err != nil {
		log.Fatal(err)
	}
}

//oracle:input ledger arg
