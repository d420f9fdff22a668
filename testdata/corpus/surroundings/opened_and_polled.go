// Readers over an opener's result, which is closed by a deferred call; and a context that is polled between More and Decode.
package main

//oracle:input events arg

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
)

type unpacked struct {
	io.Reader
	closers []io.Closer
}

func (u *unpacked) Close() (err error) {
	for _, c := range u.closers {
		err = errors.Join(err, c.Close())
	}
	return err
}

func open(path string) io.ReadCloser {
	f, err := os.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	if !strings.HasSuffix(path, ".gz") {
		return f
	}
	z, err := gzip.NewReader(f)
	if err != nil {
		log.Fatal(err)
	}
	return &unpacked{z, []io.Closer{z, f}}
}

func commas(path string) (n int) {
	in := open(path)
	defer in.Close()
	for lines := bufio.NewReader(in); ; { // want reduce
		line, err := lines.ReadString('\n')
		if n += strings.Count(line, ","); err != nil {
			return n
		}
	}
}

func actions(ctx context.Context, path string) (map[string]int, error) {
	in := open(path)
	defer in.Close()
	counts := map[string]int{}
	for events := json.NewDecoder(in); events.More(); { // want keyed
		if ctx.Err() != nil {
			return counts, context.Cause(ctx)
		}
		var e struct{ Action string }
		if err := events.Decode(&e); err != nil {
			return counts, err
		}
		counts[e.Action]++
	}
	return counts, nil
}

func main() {
	log.SetFlags(0)
	fmt.Println(commas(os.Args[1]))
	fmt.Println(actions(context.Background(), os.Args[1]))
}
