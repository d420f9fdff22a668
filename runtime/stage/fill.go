package stage

import (
	"slices"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/directory"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// This file lets a stage fill a slice with rows that stay on the ranks that prepare them. See package distributed.

// blocksEach is how many blocks of a file's rows a worker should get: enough to share them out evenly. Each costs messages in every later pass.
const blocksEach = 8

// sizeBlocks gives a stage that fills a slice from text chunks of one size.
func (f *dispatcher) sizeBlocks() {
	fills := slices.ContainsFunc(f.committers, func(c source.Committer) bool {
		r, ok := c.(interface{ fills() bool })
		return ok && r.fills()
	})
	if left := f.feed.Extent().Remaining; fills && f.pace.unit == source.Bytes && left > 0 && !f.loop.Unbounded {
		f.pace.block = int(min(max(left/int64(blocksEach*(f.settings.Cores+f.pace.abroad)), firstText), tripScale*chunkText))
	}
}

func (c reduceCommitter[R, P]) fills() bool { return c.piece.fillers != nil }

// An appendFiller takes from a partial P the rows that it would append.
type appendFiller[P any] interface {
	stow(w *wire.Writer, partial *P)
	// take adds the bale, if there is one, or else the partial's rows, unless the merge can append those.
	take(b *directory.Bale, partial *P)
}

// KeepAppended says that one field of a piece's partials is appended to the target, which may be distributed.
// The other ranks need no target.
func KeepAppended[R, P any, S ~[]T, T any](piece *Reduce[R, P], target *S, field func(*P) *S) {
	piece.fillers = append(piece.fillers, appending[P, S, T]{target, field})
}

func (p *partial[P]) fill(fillers []appendFiller[P]) {
	for i, f := range fillers {
		if p.bales == nil {
			f.take(nil, &p.value)
		} else {
			f.take(p.bales[i], &p.value)
		}
	}
}

type appending[P any, S ~[]T, T any] struct {
	target *S
	field  func(*P) *S
}

func (a appending[P, S, T]) stow(w *wire.Writer, partial *P) {
	if rows := a.field(partial); directory.Stow(w, *rows) {
		*rows = nil
	}
}

func (a appending[P, S, T]) take(b *directory.Bale, partial *P) {
	rows, at := a.field(partial), len(*a.target)
	if b != nil {
		*a.target = directory.Extend(*a.target, b.Rows)
		d, _ := directory.Of(*a.target)
		d.Adopt(at, b)
	} else if d, _ := directory.Of(*a.target); d != nil {
		*a.target = directory.Extend(*a.target, len(*rows))
		d.Put(at, *rows)
		*rows = nil
	}
}

// A scatterFiller takes the place of a commit that stores each entry R in a slice.
type scatterFiller[R any] interface {
	// stow reports whether the entries' rows stay here. If so, it writes the index of the first.
	stow(w *wire.Writer, entries []R) bool
	take(s stowage, entries []R)
}

// A stowage is the rows of a segment, if they have stayed on another rank.
type stowage struct {
	bale *directory.Bale
	at   int
}

// KeepScattered says that all a piece does is to set one element of the target, which may be distributed, for each entry.
// The other ranks need no target.
func KeepScattered[R any, S ~[]T, T any](piece *Scatter[R], target *S, element func(*R) (int, T)) {
	piece.filler = scattering[R, S, T]{target, element}
}

type scattering[R any, S ~[]T, T any] struct {
	target  *S
	element func(*R) (int, T)
}

// adjacent returns the elements of the first entries, as far as each is next to the last, and the index of the first.
func (f scattering[R, S, T]) adjacent(entries []R, room int) (at int, rows []T) {
	rows = make([]T, 0, min(len(entries), room))
	for i := range entries {
		index, row := f.element(&entries[i])
		if i == 0 {
			at = index
		} else if index != at+i {
			break
		}
		rows = append(rows, row)
	}
	return at, rows
}

func (f scattering[R, S, T]) stow(w *wire.Writer, entries []R) bool {
	at, rows := f.adjacent(entries, len(entries))
	if len(rows) < len(entries) {
		rows = nil
	}
	stowed := directory.Stow(w, rows)
	w.Int(at)
	return stowed
}

func (f scattering[R, S, T]) take(s stowage, entries []R) {
	d, first := directory.Of(*f.target)
	if s.bale != nil && d != nil {
		d.Adopt(first+s.at, s.bale)
	} else if s.bale != nil {
		copy((*f.target)[s.at:], directory.Fetch[T](s.bale, 0, s.bale.Rows))
	}
	for room := len(entries); len(entries) > 0; room = 1 {
		at, rows := f.adjacent(entries, room)
		if entries = entries[len(rows):]; d != nil {
			d.Put(first+at, rows)
		} else {
			copy((*f.target)[at:], rows)
		}
	}
}

// stow leaves in the part only the entries of segments that must go to rank 0.
func (p *scatterPart[R]) stow(w *wire.Writer, sealed []source.Segment) {
	var left Rows[R]
	for _, s := range sealed {
		if lo, hi := s.Within(p.rows); !p.committer.piece.filler.stow(w, p.values[lo:hi]) {
			left.values, left.rows = append(left.values, p.values[lo:hi]...), append(left.rows, p.rows[lo:hi]...)
		}
	}
	p.reset()
	p.values, p.rows = append(p.values, left.values...), append(p.rows, left.rows...)
}

func (p *scatterPart[R]) readReceipts(r *wire.Reader, sealed []source.Segment) {
	p.stowed = slices.Grow(p.stowed, len(sealed))
	for range sealed {
		p.stowed = append(p.stowed, stowage{directory.Receipt(r), r.Int()})
	}
}

func (p *scatterPart[R]) fill(s source.Segment) {
	var stowed stowage
	if s.Index < len(p.stowed) {
		stowed = p.stowed[s.Index]
	}
	p.committer.piece.filler.take(stowed, p.within(s))
}

// Bounds stands, among a stage's fixed values, for a slice of which prepare only checks that it has an element.
func Bounds[S ~[]T, T any](items *S) wire.Custom { return (*bounds[T])(unsafe.Pointer(items)) }

type bounds[T any] []T

func (b *bounds[T]) Pack(w *wire.Writer)   { w.Int(len(*b)) }
func (b *bounds[T]) Unpack(r *wire.Reader) { *b = directory.Reserve[T](r.Int()) }
