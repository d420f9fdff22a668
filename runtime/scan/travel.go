package scan

import (
	"bytes"

	"github.com/makeparallel/makeparallel/runtime/internal/input"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/stash"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A ticket is a chunk on its way to another rank. If the file has no path, as a
// pipe or a decompressor has not, the chunk's data follows, unless other ranks hold that.
type ticket struct {
	file              ranks.FileID
	away              []stash.Address // from the byte before the chunk
	format            format
	from, to, overrun int64
	exact             bool
}

// A report is what rank 0 needs to move the reader over a chunk that it has not read.
type report struct {
	start         int64
	length, count int
	last          landing
	trailing      int
}

func (c *chunk[C, P]) Depart(w *wire.Writer) (shared bool) {
	t := ticket{format: c.format, from: c.from, to: c.to, overrun: c.overrun, exact: c.exact}
	if file, ok := c.store.(*input.File); ok {
		if id, ok := file.ID(); ok {
			t.file = id
		} else {
			t.away = file.Away(c.from-1, c.to)
		}
		if t.file.Path != "" || t.away != nil {
			wire.Put(w, &t)
			return true
		}
	}
	c.fill()
	t.from = c.start
	wire.Put(w, &t)
	w.Bytes(c.data)
	return false
}

// An excerpt is a store, for CopyAt only, of some of an input's bytes. They are fetched first, so that the wait is no part of the chunk's cost.
type excerpt struct {
	input.Store
	start int64
	data  []byte
}

func (e excerpt) CopyAt(p []byte, pos int64) int {
	return copy(p, e.data[min(pos-e.start, int64(len(e.data))):])
}

func arrive[C any, P cursorOf[C]](v *ranks.Visit, task *ranks.Task, spare *reuse.Pool) source.Visitor[C] {
	var t ticket
	wire.Get(task.In, &t)
	c := &chunk[C, P]{rows: &rows[C, P]{spare: spare}, format: t.format, from: t.from, to: t.to, overrun: t.overrun, exact: t.exact}
	if t.file.Path != "" {
		c.store = input.Over(v.File(t.file))
	} else if t.away != nil {
		e := excerpt{start: t.from - 1}
		for _, a := range t.away {
			e.data = a.Append(e.data)
		}
		c.store = e
	} else {
		c.start, c.data, c.fresh = t.from, task.In.Bytes(), true
	}
	return c
}

// Arrive is called by the stage, on a rank other than 0.
func (*Lines) Arrive(v *ranks.Visit, t *ranks.Task) source.Visitor[Lines] {
	return arrive[Lines](v, t, &spareLines)
}

// Arrive is called by the stage, on a rank other than 0.
func (*Records) Arrive(v *ranks.Visit, t *ranks.Task) source.Visitor[Records] {
	return arrive[Records](v, t, &spareRecords)
}

// Arrive is called by the stage, on a rank other than 0.
func (*Values) Arrive(v *ranks.Visit, t *ranks.Task) source.Visitor[Values] {
	return arrive[Values](v, t, &spareValues)
}

func (c *chunk[C, P]) Report(w *wire.Writer) {
	wire.Put(w, &report{c.start, len(c.data), c.count, c.last, c.trailing})
	w.Bytes(c.data[c.last.start:c.last.end])
}

func (c *chunk[C, P]) Return(r *wire.Reader) {
	var got report
	wire.Get(r, &got)
	c.start, c.length, c.count, c.last, c.trailing = got.start, got.length, got.count, got.last, got.trailing
	c.abroad, c.tail = true, bytes.Clone(r.Bytes())
}

// fetch reads a chunk that another rank prepared, to find a row inside it. It
// reports whether the rows are those that the other rank found.
func (c *chunk[C, P]) fetch() bool {
	was := report{c.start, c.length, c.count, c.last, c.trailing}
	c.Load(new(source.Declines))
	if c.Finish() == was.count && c.start == was.start && c.last == was.last {
		return true
	}
	c.start, c.count, c.last, c.trailing = was.start, was.count, was.last, was.trailing
	c.abroad, c.fresh = true, false
	return false
}
