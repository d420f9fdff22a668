// A helper opens a stack of CSV, buffer and gzip for each key, which a struct holds.
//
//oracle:input weather arg
package main

import (
	"bufio"
	"compress/gzip"
	"crypto/sha256"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

type shard struct {
	file *os.File
	zip  *gzip.Writer
	rows *csv.Writer
	n    int
}

type shards map[string]*shard

func (all shards) get(key string) (*shard, error) {
	if s, ok := all[key]; ok {
		return s, nil
	}
	f, err := os.Create(filepath.Join(".", fmt.Sprintf("%x.csv.gz", key)))
	if err != nil {
		return nil, fmt.Errorf("create: %w", err)
	}
	z, _ := gzip.NewWriterLevel(f, gzip.BestSpeed)
	all[key] = &shard{file: f, zip: z, rows: csv.NewWriter(z)}
	return all[key], nil
}

func main() {
	log.SetFlags(0)
	f, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	r, all := csv.NewReader(bufio.NewReader(f)), shards{}
	r.Comma = ';'
	for { // want ordered "gzip writers compress beside"
		rec, err := r.Read()
		if err == io.EOF {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		s, err := all.get(strconv.Itoa(len(rec[0]) % 3))
		if err != nil {
			log.Fatal(err)
		}
		if err := s.rows.Write(append(rec, fmt.Sprintf("%x", sha256.Sum256([]byte(rec[0]+rec[1]))))); err != nil {
			log.Fatal(err)
		}
		s.n++
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		s := all[key]
		s.rows.Flush()
		fmt.Println(key, s.n, errors.Join(s.rows.Error(), s.zip.Close(), s.file.Close()))
	}
}
