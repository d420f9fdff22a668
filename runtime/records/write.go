package records

import (
	"bufio"
	"encoding/csv"
	"io"
	"os"
	"runtime"
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/outlet"
	"github.com/makeparallel/makeparallel/runtime/internal/stash"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

var (
	bufferOf = imitate.Field[*bufio.Writer, csv.Writer]("w")
	outputOf = imitate.Field[io.Writer, bufio.Writer]("wr")
)

// WriteAll is w.WriteAll(t).
func WriteAll(w *csv.Writer, t Table) error {
	if t.count > 0 && !t.all.odd.Load() && w.Comma == rune(t.all.comma) && !w.UseCRLF && fileOf(w) != nil {
		var buffer []byte
		pieces := t.all.span(t.from, t.from+t.count)
		if slices.ContainsFunc(pieces, piece.IsAway) && w.WriteAll(nil) == nil && copyAbroad(fileOf(w), pieces) {
			return nil
		}
		for _, p := range pieces {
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

// copyAbroad reports whether the ranks that hold some pieces have written them.
func copyAbroad(file *os.File, pieces []piece) bool {
	addresses := stash.Export(pieces)
	defer runtime.KeepAlive(pieces)
	defer stash.Withdraw(addresses)
	start, written := stats.Now(), outlet.Copy(file, reading.Name, addresses)
	shares := make([]stats.Away, len(written))
	for rank, bytes := range written {
		shares[rank].Bytes = bytes
	}
	report("csv.Writer.WriteAll", start, shares, nil)
	return written != nil
}

// fileOf returns w's output if that is a file, which cannot tell how its bytes were divided into writes.
func fileOf(w *csv.Writer) *os.File {
	buffer := bufferOf(w)
	if buffer == nil || *buffer == nil || outputOf(*buffer) == nil {
		return nil
	}
	file, _ := (*outputOf(*buffer)).(*os.File)
	return file
}
