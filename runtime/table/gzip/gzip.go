// Package gzip lets a described source read gzip files.
package gzip

import (
	"compress/gzip"
	"io"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/unpack"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// Decoder returns the decoder, for a table.Source.
func Decoder() part.Decoder { return part.Decoder{Name: "gzip", Open: open} }

// open leaves a pipe to the standard decoder, since the fast one reads by position.
func open(packed io.Reader) (io.ReadCloser, error) {
	if file, ok := packed.(io.ReaderAt); ok && imitate.Allowed {
		return unpack.NewReader(file, 0, nil), nil
	}
	return gzip.NewReader(packed)
}
