// Tallies hashes and counts its input on the way to the loop, and looks at the result once all has been read.
package main

import (
	"bufio"
	"crypto/md5"
	"crypto/sha256"
	"encoding/csv"
	"errors"
	"fmt"
	"hash"
	"io"
	"log"
	"os"
	"strings"
)

type counter struct {
	r     io.Reader
	bytes int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.bytes += int64(n)
	return n, err
}

type digester struct {
	*os.File
	sum hash.Hash
}

func (d digester) Read(p []byte) (n int, err error) {
	n, err = d.File.Read(p)
	d.sum.Write(p[:n])
	return
}

func teed(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	long, short, counts := sha256.New(), md5.New(), map[string]int{}
	lines := bufio.NewScanner(io.TeeReader(f, io.MultiWriter(long, short)))
	for lines.Scan() { // want keyed
		name, _, _ := strings.Cut(lines.Text(), ";")
		counts[name]++
	}
	if err := lines.Err(); err != nil {
		return "", err
	}
	return fmt.Sprintf("%x %x %v", long.Sum(nil), short.Sum(nil), counts), nil
}

func counted(path string) {
	f, _ := os.Open(path)
	in, fields := &counter{r: f}, 0
	records := csv.NewReader(in)
	records.Comma = ';'
	for { // want reduce
		record, err := records.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			fmt.Println(err)
			return
		}
		fields += len(record[0])
	}
	fmt.Println(fields, in.bytes)
}

func main() {
	log.SetFlags(0)
	fmt.Println(teed(os.Args[1]))
	counted(os.Args[1])
	f, _ := os.Open(os.Args[1])
	d, longest := digester{f, md5.New()}, 0
	lines := bufio.NewScanner(d)
	for lines.Scan() { // want reduce
		longest = max(longest, len(strings.Fields(lines.Text())))
	}
	if lines.Err() != nil {
		log.Fatal(lines.Err())
	}
	fmt.Printf("%d %x\n", longest, d.sum.Sum(nil))
}

//oracle:input weather arg
