// Package inputs makes the synthetic data that tests and benchmarks feed to scripts, clean and damaged.
package inputs

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// Kinds lists what Write can make.
const Kinds = "pems pems-gz pems-station weather sales log text points events groups ledger"

type generator struct {
	*rand.Rand
	err error
}

// Write puts about the given number of rows at path: a folder for ledger and the pems kinds, and a file for the others.
// The same arguments always give the same bytes on one architecture.
func Write(kind string, rows int, path string) error {
	g := &generator{Rand: rand.New(rand.NewPCG(2016, 4))}
	oneFile := map[string]func(io.Writer, int){
		"weather": g.weather, "sales": g.sales, "log": g.accessLog, "text": g.text, "points": g.points, "events": g.events,
		"groups": g.groups,
	}
	switch {
	case kind == "pems":
		g.pemsByDay(rows, path, ".txt")
	case kind == "pems-gz":
		g.pemsByDay(rows, path, ".txt.gz")
	case kind == "pems-station":
		g.pemsByStation(rows, path)
	case kind == "ledger":
		g.ledger(rows, path)
	case oneFile[kind] != nil:
		g.write(path, func(w io.Writer) { oneFile[kind](w, rows) })
	default:
		return fmt.Errorf("no kind of input is called %q; use one of %s", kind, Kinds)
	}
	return g.err
}

func (g *generator) write(path string, body func(io.Writer)) {
	if g.err == nil {
		g.err = writeFile(path, body)
	}
}

func writeFile(path string, body func(io.Writer)) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	var sink io.Writer = f
	if strings.HasSuffix(path, ".gz") {
		z := gzip.NewWriter(f)
		defer func() { err = errors.Join(err, z.Close()) }()
		sink = z
	}
	w := bufio.NewWriterSize(sink, 1<<20)
	body(w)
	return w.Flush()
}
