package chunk

import (
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/grow"
	"github.com/makeparallel/makeparallel/runtime/internal/ranks"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// This file lets stages over lists, and into lists and groups, run on other ranks.

// travels reports whether rows can be sent to be read, if not to be kept.
func travels[T any, C Codec[T]]() bool { return rowOf[T, C]().Portable || wire.Flat[T]() }

func (c *itemChunk[T, C]) Rank() int { return c.loans[0].block.rank() }

// Depart sends the rows, or names their bales. It refuses rows that refer to
// memory which the script may be changing.
func (c *itemChunk[T, C]) Depart(w *wire.Writer) (shared bool) {
	if !travels[T, C]() {
		wire.Refuse("its rows hold pointers that the script could tell from copies")
	}
	w.Int(c.from)
	w.Int(len(c.loans))
	for _, n := range c.loans {
		lo, hi := max(c.from-n.base, 0), min(c.to, n.end())-n.base
		if wire.Put(w, &n.block.away); n.block.away != nil {
			w.Int(lo)
			w.Int(hi)
		} else {
			wire.PutStored(w, rowOf[T, C](), loanRows[T, C](n)[lo:hi])
		}
	}
	return c.Rank() >= 0
}

func (c *itemChunk[T, C]) Return(*wire.Reader) {}

// Arrive is called by the stage, on a rank other than 0.
func (*Items[T]) Arrive(_ *ranks.Visit, t *ranks.Task) source.Visitor[Items[T]] {
	c := &itemVisitor[T]{}
	c.from = t.In.Int()
	var zones wire.Spans
	t.In.Made = &zones
	for range t.In.Int() {
		var bale *ranks.Ref
		if wire.Get(t.In, &bale); bale != nil {
			start, lo, hi := len(c.rows), t.In.Int(), t.In.Int()
			c.rows = slices.Delete(unstow(*bale, c.rows)[:start+hi], start, start+lo)
		} else {
			c.rows = wire.GetStored(t.In, c.rows)
		}
	}
	zones.Sort()
	t.Out.Copies = append(t.Out.Copies, zones)
	c.to = c.from + len(c.rows)
	return c
}

type itemVisitor[T any] struct {
	itemChunk[T, Whole[T]]
	rows []T
}

func (c *itemVisitor[T]) Load(*source.Declines) *Items[T] {
	c.cursor = Items[T]{rows: c.rows, at: -1, first: c.from}
	return &c.cursor
}

func (c *itemVisitor[T]) Report(*wire.Writer) {}

// Pack leaves on this rank every block that can stay.
func (p *appendPart[T, C]) Pack(w *wire.Writer, sealed []source.Segment) {
	for _, s := range sealed {
		lo, hi := s.Within(p.rows)
		if hi-lo < leastBlockRows || !rowOf[T, C]().Portable {
			w.Int(0)
			wire.PutStored(w, rowOf[T, C](), p.values[lo:hi])
			continue
		}
		w.Int(hi - lo)
		parcel := postEarly[T, C](p.values[lo:hi])
		if wire.Put(w, &parcel); parcel == nil {
			bale := ranks.Stow(p.values[lo:hi], rowOf[T, C](), nil)
			wire.Put(w, &bale)
		}
	}
}

func (p *appendPart[T, C]) Unpack(r *wire.Reader, sealed []source.Segment) {
	for _, s := range sealed {
		var b *block[T]
		if count := r.Int(); count > 0 {
			b = &block[T]{count: count}
			if wire.Get(r, &b.parcel); b.parcel == nil {
				var bale ranks.Ref
				wire.Get(r, &bale)
				b = awayBlock[T](bale, count)
			}
		} else if rows := wire.GetStored[T](r, nil); len(rows) >= leastBlockRows {
			b = newBlock[T, C](rows, true)
		} else {
			for _, row := range rows {
				*p.Add(s.From) = row
			}
		}
		p.sealed = append(p.sealed, b)
	}
}

func (c *splitCommitter[K, T, C]) Offer(w *wire.Writer)  { c.splitter.groups.offer(w) }
func (c *splitCommitter[K, T, C]) Depart()               { c.splitter.groups.depart() }
func (c *splitCommitter[K, T, C]) Accept(r *wire.Reader) { c.spread = accept[K, T, C](r.Int()) }

// A parcel is the entries of one segment, on the rank that prepared them.
type parcel[K comparable, T any] struct {
	ranks.Parcel
	taken   bool
	fetched []bucket[K, T] // by shard, if the groups have been recalled
}

func (p *splitPart[K, T, C]) Pack(w *wire.Writer, sealed []source.Segment) {
	if wire.Put(w, &p.spread); p.spread {
		for _, s := range sealed {
			posted := post(&p.Buckets, rowOf[T, C](), s.From, s.To, false)
			wire.Put(w, &posted)
		}
		return
	}
	w.Int(len(p.buckets))
	for i := range p.buckets {
		keys, values := p.buckets[i].used()
		wire.PutRows(w, keys)
		wire.PutStored(w, rowOf[T, C](), values)
	}
}

// Unpack hashes keys again, as the other rank may have had its own seed. It then had one bucket.
func (p *splitPart[K, T, C]) Unpack(r *wire.Reader, sealed []source.Segment) {
	if wire.Get(r, &p.spread); p.spread {
		p.parcels = make([]parcel[K, T], len(sealed))
		for i := range p.parcels {
			wire.Get(r, &p.parcels[i].Parcel)
		}
		return
	}
	for range r.Int() {
		in := &p.arrived
		in.keys, in.values = wire.GetRows(r, in.keys[:0]), wire.GetStored(r, in.values[:0])
		for i, k := range in.keys {
			*p.Add(int(k.row), k.key) = in.values[i]
		}
	}
}

// Commit leaves the work to Apply, unless the groups are spread.
func (p *splitPart[K, T, C]) Commit(s source.Segment) {
	spread := p.splitter.groups.abroad.Load()
	if len(p.parcels) == 0 {
		if spread != nil {
			spread.add(post(&p.Buckets, rowOf[T, C](), s.From, s.To, false))
		}
		return
	}
	own := &p.parcels[s.Index]
	if own.taken = spread != nil; own.taken {
		spread.add(own.Parcel)
		return
	}
	own.fetched = make([]bucket[K, T], len(p.buckets))
	ranks.Self.Fetch(own.Parcel, func(shard int, section *wire.Reader) {
		b := &own.fetched[shard]
		b.keys, b.values = wire.GetRows(section, b.keys), wire.GetStored(section, b.values)
		b.count = len(b.keys)
	})
}

func (p *splitPart[K, T, C]) dropParcels() {
	for _, own := range p.parcels {
		if !own.taken {
			ranks.Self.Drop(own.Ref)
		}
	}
	p.parcels = nil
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
	if !wire.Flat[K]() || !travels[T, C]() {
		wire.Refuse("its groups hold pointers")
	}
	sinks := 0
	if s := g.away(); s != nil {
		sinks = s.id
	} else if tooSmall[T](g.rows(), g.Len()) {
		wire.Refuse("its groups are too small to be worth a message each")
	}
	w.Int(sinks)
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
			wire.PutStored(answer, rowOf[T, C](), g.Get(key))
		case askKeys:
			wire.PutRows(answer, g.Keys())
		case askLen:
			answer.Int(g.Len())
		}
	})
}

// rows counts the rows of groups that are not spread.
func (g *Groups[K, T, C]) rows() (n int) {
	for _, key := range g.Keys() {
		n += g.Count(key)
	}
	return n
}

// Unpack is called by the stage, on a rank other than 0.
func (g *Groups[K, T, C]) Unpack(r *wire.Reader) {
	g.loan = &groupLoan[K, T, C]{r.Ask, r.Int(), r.Int()}
}

// A groupLoan stands for groups on rank 0.
type groupLoan[K comparable, T any, C Codec[T]] struct {
	call   func(lender int, question func(*wire.Writer), answer func(*wire.Reader))
	sinks  int // their ID, if the groups are spread
	lender int
}

func (l *groupLoan[K, T, C]) ask(what int, key K, answer func(*wire.Reader)) {
	l.call(l.lender, func(w *wire.Writer) {
		w.Int(what)
		wire.Put(w, &key)
	}, answer)
}

func (l *groupLoan[K, T, C]) number(what int, key K) (n int) {
	l.ask(what, key, func(r *wire.Reader) { n = r.Int() })
	return n
}

// own returns the groups that are on this rank, which may be nil.
func (l *groupLoan[K, T, C]) own() *Groups[K, T, C] {
	if k := sinkOf[K, T, C](l.sinks); k != nil {
		return k.Groups
	}
	return nil
}

func (l *groupLoan[K, T, C]) count(key K) int {
	if n := l.own().Count(key); n > 0 {
		return n
	}
	return l.number(askCount, key)
}

func (l *groupLoan[K, T, C]) get(key K) (rows []T) {
	if rows = l.own().Get(key); rows != nil {
		return rows
	}
	l.ask(askRows, key, func(r *wire.Reader) {
		if n := r.Int(); n > 0 {
			rows = wire.GetStored(r, make([]T, 0, grow.Stepwise[T](0, n)))
		}
	})
	return rows
}

func (l *groupLoan[K, T, C]) keys() (keys []K) {
	l.ask(askKeys, *new(K), func(r *wire.Reader) { keys = wire.GetRows(r, keys) })
	return keys
}
