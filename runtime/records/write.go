package records

import (
	"bufio"
	"encoding/csv"
	"io"
	"os"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
)

var (
	bufferOf = imitate.Field[*bufio.Writer, csv.Writer]("w")
	outputOf = imitate.Field[io.Writer, bufio.Writer]("wr")
)

// WriteAll is w.WriteAll(t).
func WriteAll(w *csv.Writer, t Table) error {
	if t.count > 0 && !t.all.odd.Load() && w.Comma == rune(t.all.comma) && !w.UseCRLF && writesToFile(w) {
		var buffer []byte
		for _, p := range t.all.span(t.from, t.from+t.count) {
			if _, err := (*bufferOf(w)).Write(p.Read(&buffer)); err != nil {
				return err
			}
		}
		return w.WriteAll(nil)
	}
	r := t.Reader()
	r.ReuseRecord = true
	for {
		record, end := r.Read()
		if end != nil {
			return w.WriteAll(nil)
		} else if err := w.Write(record); err != nil {
			return err
		}
	}
}

// writesToFile reports whether w's output is a file, which cannot tell how its bytes were divided into writes.
func writesToFile(w *csv.Writer) bool {
	buffer := bufferOf(w)
	if buffer == nil || *buffer == nil || outputOf(*buffer) == nil {
		return false
	}
	_, ok := (*outputOf(*buffer)).(*os.File)
	return ok
}
