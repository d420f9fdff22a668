// Package zstd lets a described source read Zstandard files.
package zstd

import (
	"bufio"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// Decoder returns the decoder, for a table.Source.
func Decoder() part.Decoder { return part.Decoder{Name: "zstd", Open: open} }

// A reader is reused, since making one costs more than reading a small file.
type reader struct {
	*zstd.Decoder
	in *bufio.Reader
}

var readers sync.Pool

func open(packed io.Reader) (io.ReadCloser, error) {
	r, ok := readers.Get().(*reader)
	if !ok {
		// With a concurrency of one the decoder starts no goroutines; the
		// workers spread over files instead.
		decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		r = &reader{decoder, bufio.NewReaderSize(nil, 64<<10)}
	}
	r.in.Reset(packed)
	return r, r.Reset(r.in)
}

func (r *reader) Close() error {
	r.in.Reset(nil)
	readers.Put(r)
	return nil
}
