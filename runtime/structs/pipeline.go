package structs

import (
	"cmp"
	"encoding/csv"
	"io"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
)

// batchSize returns about how many bytes of input make a batch, for each of which the library matches the header again.
func batchSize() int { return cmp.Or(settings.Get().Chunk, 64<<10) }

// A pipeline reads batches a little ahead of the one that is asked for, and decodes each on a goroutine that then ends.
type pipeline[R, T any] struct {
	decode Decoder[R]
	in     *csv.Reader
	header []string
	err    error // what ended the records
	idle   bool  // batches are no longer decoded
	ahead  []*batch[T]
}

type batch[T any] struct {
	records [][]string
	rows    []T
	ok      bool // it was decoded, with no error or panic
	done    chan struct{}
}

func newPipeline[R, T any](decode Decoder[R], in *csv.Reader) *pipeline[R, T] {
	p := &pipeline[R, T]{decode: decode, in: in}
	if p.header, p.err = in.Read(); p.err != nil {
		p.header = nil
	}
	return p
}

// next returns the next batch once it has been decoded, or nil.
func (p *pipeline[R, T]) next() *batch[T] {
	for p.err == nil && len(p.ahead) <= settings.Get().Workers {
		b := &batch[T]{done: make(chan struct{})}
		for end := p.in.InputOffset() + int64(batchSize()); p.err == nil && p.in.InputOffset() < end; {
			var record []string
			if record, p.err = p.in.Read(); p.err == nil {
				b.records = append(b.records, record)
			}
		}
		if p.ahead = append(p.ahead, b); p.idle {
			close(b.done)
		} else {
			go p.try(b)
		}
	}
	if len(p.ahead) == 0 {
		return nil
	}
	b := p.ahead[0]
	p.ahead[0], p.ahead = nil, p.ahead[1:]
	<-b.done
	return b
}

func (p *pipeline[R, T]) try(b *batch[T]) {
	defer close(b.done)
	defer func() { _ = recover() }() // The row is decoded again if the script gets that far.
	rows, err := p.decodeRecords(b.records)
	b.rows, b.ok = rows, err == nil
}

func (p *pipeline[R, T]) decodeRecords(records [][]string) (rows []T, err error) {
	err = p.decode(any(append(given{p.header}, records...)).(R), &rows)
	return rows, err
}

// decodeAside decodes on another goroutine, as the library does for a callback, so the script cannot recover from a panic.
func (p *pipeline[R, T]) decodeAside(records [][]string) (rows []T, err error) {
	done := make(chan struct{})
	go func() {
		rows, err = p.decodeRecords(records)
		close(done)
	}()
	<-done
	return rows, err
}

// given is a reader of records that have been read, for a decoder that asks for all at once.
type given [][]string

func (g given) ReadAll() ([][]string, error) { return g, nil }
func (g given) Read() ([]string, error)      { return nil, io.ErrNoProgress }
