// Package gzip lets a described source read gzip files.
package gzip

import (
	"bufio"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// Decoder returns the decoder, for a table.Source.
func Decoder() part.Decoder { return part.Decoder{Name: "gzip", Open: open} }

// A reader is reused, since making one costs more than reading a small file.
type reader struct {
	gzip.Reader
	in *bufio.Reader
}

var readers = sync.Pool{New: func() any { return &reader{in: bufio.NewReaderSize(nil, 64<<10)} }}

func open(packed io.Reader) (io.ReadCloser, error) {
	r := readers.Get().(*reader)
	r.in.Reset(packed)
	return r, r.Reset(r.in)
}

func (r *reader) Close() error {
	r.in.Reset(nil)
	readers.Put(r)
	return nil
}
