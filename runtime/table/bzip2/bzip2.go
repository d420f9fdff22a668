// Package bzip2 lets a described source read bzip2 files.
package bzip2

import (
	"bufio"
	"compress/bzip2"
	"io"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// Decoder returns the decoder, for a table.Source.
func Decoder() part.Decoder { return part.Decoder{Name: "bzip2", Open: open} }

func open(packed io.Reader) (io.ReadCloser, error) {
	return io.NopCloser(bzip2.NewReader(bufio.NewReaderSize(packed, 64<<10))), nil
}
