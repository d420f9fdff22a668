// Joins fills maps from one file and looks their keys up from another, in the ways that its last argument names.
package main

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

type account struct{ owner, branch string }

var out = bufio.NewWriter(os.Stdout)

func table(name string) *csv.Reader {
	f, err := os.Open(filepath.Join(os.Args[1], name))
	if err != nil {
		log.Fatal(err)
	}
	r := csv.NewReader(f)
	if _, err := r.Read(); err != nil {
		log.Fatal(err)
	}
	return r
}

func fail(err error) {
	out.Flush()
	fmt.Fprintln(os.Stderr, err)
	os.Exit(3)
}

func wants(way string) bool { return strings.Contains(os.Args[2], way) }

// The totals of payments are by account and kind.
type kind struct {
	account string
	digits  int
}

func main() {
	defer out.Flush()
	accounts := map[string]account{"nobody": {"no one", strings.Repeat("far ", 200)}}
	ids := []string{"nobody", "absent"}
	for r := table("accounts.csv"); len(ids) < 200; {
		rec, _ := r.Read()
		ids = append(ids, rec[0])
	}
	for round := range 2 {
		// fill
		for r := table("accounts.csv"); ; {
			rec, err := r.Read()
			if err == io.EOF {
				break
			} else if err != nil {
				fail(err)
			}
			accounts[rec[0]] = account{rec[1], rec[2][round:]}
		}
		if wants("few") {
			fmt.Fprintln(out, len(accounts), accounts[ids[0]], accounts[ids[1]], accounts[ids[2]])
			delete(accounts, ids[3+round])
			accounts[ids[5]] = account{"changed", ""}
			fmt.Fprintln(out, len(accounts), accounts[ids[3]], accounts[ids[5]])
		}
		if wants("many") {
			fmt.Fprintln(out, describe(accounts, ids))
		}
		if wants("change") {
			delete(accounts, ids[7])
		}
		// probe
		for r := table("payments.csv"); ; {
			rec, err := r.Read()
			if err == io.EOF {
				break
			} else if err != nil {
				fail(err)
			}
			if a, ok := accounts[rec[1]]; ok {
				fmt.Fprintf(out, "%s %s %s\n", rec[0], a.owner, a.branch)
			}
		}
		if wants("unforeseen") {
			letters := 0
			// unforeseen
			for r := table("payments.csv"); ; {
				rec, err := r.Read()
				if err != nil {
					break
				}
				for _, field := range rec {
					letters += len(accounts[field].branch)
				}
			}
			fmt.Fprintln(out, letters)
		}
		if wants("clear") {
			clear(accounts)
		}
	}
	if wants("totals") {
		totals()
	}
	if wants("logged") {
		logged()
	}
}

// logged has a map that is only filled, counted and joined with, so that all of it can spill.
func logged() {
	owners := map[string]string{}
	for r := table("accounts.csv"); ; {
		rec, err := r.Read()
		if err != nil {
			break
		}
		owners[rec[0]] = rec[1]
	}
	// logged
	for r := table("payments.csv"); ; {
		rec, err := r.Read()
		if err != nil {
			break
		}
		fmt.Fprintln(out, owners[rec[1]])
	}
	fmt.Fprintln(out, len(owners))
}

func describe(accounts map[string]account, ids []string) string {
	if len(ids) == 0 {
		return ""
	}
	return accounts[ids[0]].owner + describe(accounts, ids[1:])
}

func totals() {
	sums, counts := map[kind]float64{}, map[kind]int{}
	for range 2 {
		// sum
		for r := table("payments.csv"); ; {
			rec, err := r.Read()
			if err != nil {
				break
			}
			amount, _ := strconv.ParseFloat(rec[3], 64)
			key := kind{rec[1], len(rec[3])}
			sums[key] += amount / 3
			counts[key]++
		}
		sums[kind{"extra", 0}] += 0.1
		counts[kind{"extra", 0}]--
	}
	keys := slices.SortedFunc(maps.Keys(sums), func(a, b kind) int { return strings.Compare(a.account, b.account)*100 + a.digits - b.digits })
	for _, key := range keys {
		fmt.Fprintln(out, key.account, sums[key], counts[key])
	}
}
