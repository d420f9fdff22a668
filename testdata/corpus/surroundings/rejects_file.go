// Writes good rows and rejects through two CSV writers, with a logger, an opener and deferred calls around the loop.
package main

import (
	"bufio"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"
)

type source struct {
	io.Reader
	closers []io.Closer
}

func (s *source) Close() (err error) {
	for _, c := range s.closers {
		err = errors.Join(err, c.Close())
	}
	return err
}

func open(path string) (io.ReadCloser, error) {
	f, err := os.Open(path)
	if err != nil || !strings.HasSuffix(path, ".gz") {
		return f, err
	}
	z, err := gzip.NewReader(f)
	return &source{z, []io.Closer{z, f}}, err
}

func run(logger *log.Logger) (err error) {
	in, err := open(os.Getenv("INPUT"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.Close()) }()
	file, err := os.Create("rejects.tsv")
	if err != nil {
		return err
	}
	defer file.Close()
	good, rejects := csv.NewWriter(os.Stdout), csv.NewWriter(file)
	defer good.Flush()
	defer rejects.Flush()
	rejects.Comma, rejects.UseCRLF = '\t', true
	for lines := bufio.NewScanner(in); lines.Scan(); { // want ordered
		name, text, _ := strings.Cut(lines.Text(), ";")
		v, err := strconv.ParseUint(strings.Replace(text, ".", "", 1), 10, 8)
		if err != nil {
			logger.Printf("%s: %v", name, err)
			rejects.Write([]string{name, err.Error()})
			continue
		}
		if err := good.Write([]string{name + ", " + text, strconv.FormatUint(v, 2)}); err != nil {
			return fmt.Errorf("write: %w", err)
		}
	}
	return nil
}

func main() { fmt.Println(run(log.New(os.Stderr, "", log.Lshortfile))) }
