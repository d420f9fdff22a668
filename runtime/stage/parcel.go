package stage

import (
	"github.com/makeparallel/makeparallel/runtime/internal/directory"
	"github.com/makeparallel/makeparallel/runtime/internal/outlet"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// This file makes each piece's part a source.Parcel. A keyed part's methods are with its shuffle.

func (r *Rows[R]) pack(w *wire.Writer) {
	wire.PutRows(w, r.values)
	dense := true // each row has exactly one entry
	for i, row := range r.rows {
		dense = dense && int(row) == i
	}
	if wire.Put(w, &dense); !dense {
		wire.PutRows(w, r.rows)
	}
}

func (r *Rows[R]) unpack(in *wire.Reader) {
	var dense bool
	r.values = wire.GetRows(in, r.values)
	if wire.Get(in, &dense); !dense {
		r.rows = wire.GetRows(in, r.rows)
	}
	for len(r.rows) < len(r.values) {
		r.rows = append(r.rows, int32(len(r.rows)))
	}
}

func (p *orderedPart[R]) Pack(w *wire.Writer, sealed []source.Segment) {
	if !p.hold(w, sealed) {
		p.pack(w)
	}
}

func (p *orderedPart[R]) Unpack(r *wire.Reader, _ []source.Segment) {
	if p.text = outlet.Receive(r); p.text == nil {
		p.unpack(r)
	}
}

func (p *scatterPart[R]) Pack(w *wire.Writer, sealed []source.Segment) {
	if p.committer.piece.filler != nil {
		p.stow(w, sealed)
	}
	p.pack(w)
}

func (p *scatterPart[R]) Unpack(r *wire.Reader, sealed []source.Segment) {
	if p.committer.piece.filler != nil {
		p.readReceipts(r, sealed)
	}
	p.unpack(r)
}

// An arena's elements travel with the entries that refer to them.
func (p *arenaPart[T]) Pack(*wire.Writer, []source.Segment)   {}
func (p *arenaPart[T]) Unpack(*wire.Reader, []source.Segment) {}

// Pack sends the partials, and not the entries.
func (p *reducePart[R, P]) Pack(w *wire.Writer, sealed []source.Segment) {
	// The script runs after each of several segments, and would wait for the tree each time.
	if len(sealed) == 1 && len(p.within(sealed[0])) > 0 {
		p.away = p.piece.combiner.keep(&p.partials[0].value)
	}
	if wire.Put(w, &p.away); p.away != nil {
		return
	}
	defer p.hold(w, sealed)()
	for _, s := range sealed {
		n := len(p.within(s))
		if w.Int(n); n > 0 {
			for _, f := range p.piece.fillers {
				f.stow(w, &p.partials[s.Index].value)
			}
			wire.Put(w, &p.partials[s.Index].value)
		}
	}
}

func (p *reducePart[R, P]) Unpack(r *wire.Reader, sealed []source.Segment) {
	if wire.Get(r, &p.away); p.away != nil {
		return
	}
	p.text, p.partials = outlet.Receive(r), make([]*partial[P], len(sealed))
	for _, s := range sealed {
		if r.Int() > 0 {
			p.partials[s.Index] = new(partial[P])
			for range p.piece.fillers {
				p.partials[s.Index].bales = append(p.partials[s.Index].bales, directory.Receipt(r))
			}
			wire.Get(r, &p.partials[s.Index].value)
			p.Add(s.From) // so that Commit finds the segment not empty
		}
	}
}
