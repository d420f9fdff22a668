package stage

import (
	"io"
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/outlet"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// This file lets a piece's output go from the ranks that prepared it straight to a file. Package outlet says how.

// To returns the sink of lines that are written to w as they are.
func To(w io.Writer) outlet.Sink { return func() (io.Writer, string) { return w, "" } }

// Divert gives the piece the line of each entry whose commit, unless that write fails, does nothing but write it to the sink; and nil for
// any other. A new entry with the same line must do the same. Lines that reach a file by another way are not committed. On the other ranks, the sink is nil.
func (o *Ordered[R]) Divert(sink outlet.Sink, line func(*R) *[]byte) {
	o.diversion = diversion[R]{&outlet.Outlet{Sink: sink}, line}
}

// Divert says that the merge writes one field of the partial, unless that is empty, to the sink, and has no other output.
func (r *Reduce[R, P]) Divert(sink outlet.Sink, text func(*P) *[]byte) {
	r.diversion = diversion[P]{&outlet.Outlet{Sink: sink}, text}
}

type diversion[T any] struct {
	outlet *outlet.Outlet // nil if there is none
	text   func(*T) *[]byte
}

func (d diversion[T]) lines(entries []T) func(int) []byte {
	return func(i int) []byte {
		if line := d.text(&entries[i]); line != nil {
			return *line
		}
		return nil
	}
}

// A divertedCommitter is a committer with an outlet.
type divertedCommitter struct {
	source.Committer
	*outlet.Outlet
}

func (c divertedCommitter) Flush() {
	c.Drain()
	c.Committer.Flush()
}

func (d diversion[T]) attach(c source.Committer) source.Committer {
	if d.outlet == nil {
		return c
	}
	return divertedCommitter{c, d.outlet}
}

// hold reports whether a chunk's lines stay on this rank. Those of a chunk with declined rows do not, since each of those ends the stream.
func (p *orderedPart[R]) hold(w *wire.Writer, sealed []source.Segment) bool {
	d, n := p.piece.diversion, 0
	if len(sealed) == 1 && len(p.within(sealed[0])) == len(p.values) {
		n = len(p.values)
	}
	return d.outlet.Hold(w, n, d.lines(p.values), p.rows)
}

// diverts reports whether the outlet has taken a segment's lines. If not, they are among the part's entries.
func (p *orderedPart[R]) diverts(s source.Segment) bool {
	d, text := p.piece.diversion, p.text
	if p.text = nil; text == nil {
		rows := p.within(s)
		return len(rows) == 0 || d.outlet.AddLines(len(rows), d.lines(rows))
	} else if d.outlet.Add(text) {
		return true
	}
	d.outlet.Fetch(text, func(row int, line []byte) { *d.text(p.Add(row)) = line })
	return false
}

// hold empties the text of a chunk's one partial, if that can stay on this rank, until restore is called.
func (p *reducePart[R, P]) hold(w *wire.Writer, sealed []source.Segment) (restore func()) {
	d := p.piece.diversion
	if d.outlet == nil || len(sealed) != 1 || len(p.within(sealed[0])) == 0 {
		d.outlet.Hold(w, 0, nil, nil)
		return func() {}
	}
	text := d.text(&p.partials[0].value)
	all := *text
	if *text = slices.Clip(all); d.outlet.Hold(w, 1, func(int) []byte { return all }, []int32{0}) { // Spare capacity would be sent too.
		*text = nil
	}
	return func() { *text = all }
}

// divert leaves a partial with just the text that the merge must write.
func (p *reducePart[R, P]) divert(partial *P) {
	d, held := p.piece.diversion, p.text
	text := d.text(partial)
	if p.text = nil; held != nil && !d.outlet.Add(held) {
		d.outlet.Fetch(held, func(_ int, all []byte) { *text = all })
	} else if len(*text) > 0 && d.outlet.AddLines(1, func(int) []byte { return *text }) {
		*text = (*text)[:0]
	}
}
