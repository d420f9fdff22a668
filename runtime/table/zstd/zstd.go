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

const (
	// maxWindow is what zstd --long=31 asks for, the most that it can.
	maxWindow = 1 << 31
	// usualWindow is the most that any level asks for without --ultra or --long.
	usualWindow = 8 << 20
)

// A reader is reused, since making one costs more than reading a small file.
type reader struct {
	*zstd.Decoder
	in     *bufio.Reader
	window int64
}

var (
	readers sync.Pool
	// large keeps one reader with a large window. A pool might keep one for each
	// core, or drop it and leave the next file to reserve gigabytes more.
	large = make(chan *reader, 1)
)

func open(packed io.Reader) (io.ReadCloser, error) {
	var r *reader
	select {
	case r = <-large:
	default:
		r, _ = readers.Get().(*reader)
	}
	if r == nil {
		// With a concurrency of one the decoder starts no goroutines; the
		// workers spread over files instead.
		decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		r = &reader{Decoder: decoder, in: bufio.NewReaderSize(nil, 64<<10)}
	}
	r.in.Reset(packed)
	var header zstd.Header
	if start, _ := r.in.Peek(zstd.HeaderMaxSize); header.Decode(start) == nil { // Reading reports any damage.
		if header.SingleSegment {
			header.WindowSize = header.FrameContentSize
		}
		r.window = max(r.window, int64(min(header.WindowSize, maxWindow)))
	}
	return r, r.Reset(r.in)
}

// Memory implements [part.Hungry].
func (r *reader) Memory() int64 { return max(r.window-usualWindow, 0) }

func (r *reader) Close() error {
	r.in.Reset(nil)
	if r.window <= usualWindow {
		readers.Put(r)
		return nil
	}
	select {
	case large <- r:
	default:
	}
	return nil
}
