package chunk

import (
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// This file lets stages over lists, and into lists and groups, run on other ranks.

// Depart refuses rows that refer to memory which the script may be changing.
func (c *itemChunk[T, C]) Depart(w *wire.Writer) bool {
	if !wire.Flat[T]() {
		wire.Refuse("its rows hold pointers")
	}
	items := c.Load(nil)
	w.Int(c.from)
	w.Int(1 + len(items.later))
	wire.PutRows(w, items.rows)
	for _, rows := range items.later {
		wire.PutRows(w, rows)
	}
	return false
}

func (c *itemChunk[T, C]) Return(*wire.Reader) {}

// Arrive is called by the stage, on a rank other than 0.
func (*Items[T]) Arrive(_ *ranks.Visit, t *ranks.Task) source.Visitor[Items[T]] {
	c := &itemVisitor[T]{}
	c.from = t.In.Int()
	var zones wire.Spans
	t.In.Made = &zones
	for range t.In.Int() {
		c.rows = wire.GetRows(t.In, c.rows)
	}
	zones.Sort()
	t.Out.Copies = append(t.Out.Copies, zones)
	c.to = c.from + len(c.rows)
	return c
}

type itemVisitor[T any] struct {
	itemChunk[T, Raw[T]]
	rows []T
}

func (c *itemVisitor[T]) Load(*source.Declines) *Items[T] {
	c.cursor = Items[T]{rows: c.rows, at: -1, first: c.from}
	return &c.cursor
}

func (c *itemVisitor[T]) Report(*wire.Writer) {}

func (p *appendPart[T, C]) Pack(w *wire.Writer, sealed []source.Segment) {
	for _, s := range sealed {
		lo, hi := s.Within(p.rows)
		wire.PutRows(w, p.values[lo:hi])
	}
}

func (p *appendPart[T, C]) Unpack(r *wire.Reader, sealed []source.Segment) {
	for _, s := range sealed {
		var b *block[T]
		if rows := wire.GetRows[T](r, nil); len(rows) >= leastBlockRows {
			b = newBlock[T, C](rows, true)
		} else {
			for _, row := range rows {
				*p.Add(s.From) = row
			}
		}
		p.sealed = append(p.sealed, b)
	}
}

// Pack relies on there being one bucket, as there is on a rank without the groups.
func (p *splitPart[K, T, C]) Pack(w *wire.Writer, _ []source.Segment) {
	keys, values := p.buckets[0].used()
	wire.PutRows(w, keys)
	wire.PutRows(w, values)
}

// Unpack hashes the keys again, as each process has its own seeds.
func (p *splitPart[K, T, C]) Unpack(r *wire.Reader, _ []source.Segment) {
	in := &p.arrived
	in.keys, in.values = wire.GetRows(r, in.keys[:0]), wire.GetRows(r, in.values[:0])
	for i, k := range in.keys {
		*p.Add(int(k.row), k.key) = in.values[i]
	}
}

// Pack is called by the stage, for a list among its fixed values.
func (l *List[T, C]) Pack(w *wire.Writer) {
	if w.Limit > 0 && l.Len() > w.Limit/rowSize[T]() {
		wire.Refuse("a list of %d rows is too long to be copied", l.Len())
	}
	rows := l.Collect()
	w.Int(cap(rows))
	wire.Put(w, &rows)
}

// Unpack is called by the stage, on a rank other than 0.
func (l *List[T, C]) Unpack(r *wire.Reader) {
	var rows []T
	capacity := r.Int()
	wire.Get(r, &rows)
	*l = List[T, C]{&log[T]{tail: rows, count: len(rows), capacity: capacity, made: rows != nil}, len(rows)}
}

// What can be asked about groups that stay on rank 0.
const (
	askCount = iota
	askRows
	askKeys
	askLen
)

// Pack is called by the stage, for groups among its fixed values. They stay
// where they are, and another rank asks for each group as it needs it.
func (g *Groups[K, T, C]) Pack(w *wire.Writer) {
	if !wire.Flat[K]() || !wire.Flat[T]() {
		wire.Refuse("its groups hold pointers")
	}
	w.Int(len(w.Lent))
	w.Lent = append(w.Lent, func(question *wire.Reader, answer *wire.Writer) {
		var key K
		what := question.Int()
		wire.Get(question, &key)
		answer.Results = true // so that times keep their zones
		switch what {
		case askCount:
			answer.Int(g.Count(key))
		case askRows:
			answer.Int(g.Count(key))
			wire.PutRows(answer, g.Get(key))
		case askKeys:
			wire.PutRows(answer, g.Keys())
		case askLen:
			answer.Int(g.Len())
		}
	})
}

// Unpack is called by the stage, on a rank other than 0.
func (g *Groups[K, T, C]) Unpack(r *wire.Reader) {
	*g = Groups[K, T, C]{loan: &groupLoan[K, T]{r.Ask, r.Int()}}
}

// A groupLoan stands for groups on rank 0.
type groupLoan[K comparable, T any] struct {
	call   func(lender int, question func(*wire.Writer), answer func(*wire.Reader))
	lender int
}

func (l *groupLoan[K, T]) ask(what int, key K, answer func(*wire.Reader)) {
	l.call(l.lender, func(w *wire.Writer) {
		w.Int(what)
		wire.Put(w, &key)
	}, answer)
}

func (l *groupLoan[K, T]) number(what int, key K) (n int) {
	l.ask(what, key, func(r *wire.Reader) { n = r.Int() })
	return n
}

func (l *groupLoan[K, T]) get(key K) (rows []T) {
	l.ask(askRows, key, func(r *wire.Reader) {
		if n := r.Int(); n > 0 {
			rows = wire.GetRows(r, make([]T, 0, appended[T](0, n)))
		}
	})
	return rows
}

func (l *groupLoan[K, T]) keys() (keys []K) {
	l.ask(askKeys, *new(K), func(r *wire.Reader) { keys = wire.GetRows(r, keys) })
	return keys
}
