// Package directory takes rows that other ranks have made and keep, and gives rank 0 a slice that stands for them.
//
// Such a slice has the script's type, length and capacity, so it can be measured, cut and handed on by the script's own code.
// But its array is only a range of addresses, which names a [Directory]. That says where each run of rows lies: in a
// [Bale] on another rank, or here. A row that the script itself asks for moves here for good, so that it has one address.
package directory

import (
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/grow"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A Directory lists the rows of one slice. Any goroutine may use it.
type Directory[T any] struct {
	recent atomic.Pointer[run[T]] // a copy of the run that was last used, which is here

	mu     sync.Mutex
	name   []T      // all its addresses
	runs   []run[T] // in order; rows that are in none are zero
	next   int      // the row after those last fetched
	streak int      // how many fetches have each begun there
}

// A run is the rows from <= i < to.
type run[T any] struct {
	from, to int
	rows     []T // if they are here; the spare capacity is the run's own
	bale     *Bale
	skip     int // rows of the bale before the run's first
}

// A region is the addresses that name a directory.
type region struct {
	first     unsafe.Pointer
	bytes     uintptr
	directory any
}

var (
	regions atomic.Pointer[[]region]
	naming  sync.Mutex // held to add one
)

func init() { wire.Absent = func(p unsafe.Pointer) bool { return regionOf(p) != nil } }

// Any reports whether there is a directory.
func Any() bool { return regions.Load() != nil }

func regionOf(p unsafe.Pointer) *region {
	if all := regions.Load(); all != nil {
		for i := len(*all) - 1; i >= 0; i-- {
			if r := &(*all)[i]; uintptr(p)-uintptr(r.first) < r.bytes {
				return r
			}
		}
	}
	return nil
}

// Of returns the directory that a slice names, and the row at which the slice begins. It is nil for a real slice.
func Of[T any](s []T) (d *Directory[T], first int) {
	p := unsafe.Pointer(unsafe.SliceData(s))
	r := regionOf(p)
	if r == nil {
		return nil, 0
	}
	d, _ = r.directory.(*Directory[T])
	return d, int((uintptr(p) - uintptr(r.first)) / unsafe.Sizeof(s[0]))
}

// Make returns the name of n zero rows, of which there must be some.
func Make[T any](n int) []T { return new(Directory[T]).rename(n) }

func (d *Directory[T]) rename(n int) []T {
	d.name = Reserve[T](n)
	naming.Lock()
	defer naming.Unlock()
	var all []region
	if old := regions.Load(); old != nil {
		all = slices.Clip(*old)
	}
	all = append(all, region{unsafe.Pointer(&d.name[0]), uintptr(n) * unsafe.Sizeof(d.name[0]), d})
	regions.Store(&all)
	return d.name
}

// Extend returns s with n more rows, which are zero, and with the capacity that single appends would give it. The result
// names a directory, which takes over the rows of a real slice. There must be no copy of s, nor may it have been cut.
func Extend[T any](s []T, n int) []T {
	length, capacity := len(s)+n, grow.Stepwise[T](cap(s), len(s)+n)
	d, _ := Of(s)
	if d == nil {
		d = new(Directory[T])
		d.Put(0, slices.Clone(s))
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if capacity > len(d.name) {
		d.rename(2 * capacity)
	}
	return d.name[:length:capacity]
}

// find returns the first run that ends after row i. The lock is held.
func (d *Directory[T]) find(i int) int {
	return sort.Search(len(d.runs), func(n int) bool { return d.runs[n].to > i })
}

// At returns the address of a row, which from then on is here.
func (d *Directory[T]) At(i int) *T {
	if r := d.recent.Load(); r != nil && r.from <= i && i < r.to {
		return &r.rows[i-r.from]
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	n := d.find(i)
	if n == len(d.runs) || d.runs[n].from > i {
		n = d.fillGap(n, i)
	} else if d.runs[n].bale != nil {
		n = d.bring(n, i)
	}
	r := d.runs[n]
	d.recent.Store(&r)
	return &r.rows[i-r.from]
}

// gapRows is how many rows share an array, of those that the script sets one by one.
const gapRows = 256

// fillGap makes room for row i, which comes before run n, and returns its run.
func (d *Directory[T]) fillGap(n, i int) int {
	if n > 0 {
		if r := &d.runs[n-1]; r.to == i && len(r.rows) < cap(r.rows) {
			r.to, r.rows = i+1, r.rows[:len(r.rows)+1]
			return n - 1
		}
	}
	d.runs = slices.Insert(d.runs, n, run[T]{from: i, to: i + 1, rows: make([]T, 1, gapRows)})
	return n
}

// A run comes whole, and not row by row, after so many fetches in a row, or from its bale.
const mostInStreak, mostFromBale = 3, 8

// bring fetches row i of run n, and returns its new run.
func (d *Directory[T]) bring(n, i int) int {
	r := d.runs[n]
	if d.streak++; i != d.next {
		d.streak = 0
	}
	from, to := i, i+1
	if r.bale.fetches++; d.streak >= mostInStreak || r.bale.fetches > mostFromBale {
		from, to = r.from, r.to
	}
	d.next = to
	d.move(n, from, to)
	return d.find(i)
}

// Bring moves the rows between two here.
func (d *Directory[T]) Bring(from, to int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for n := d.find(from); from < to && n < len(d.runs) && d.runs[n].from < to; n++ {
		if r := d.runs[n]; r.bale != nil && r.to > from {
			d.move(n, max(r.from, from), min(r.to, to))
		}
	}
}

// move fetches some of the rows of run n, which then falls into parts.
func (d *Directory[T]) move(n, from, to int) {
	r := d.runs[n]
	here := run[T]{from: from, to: to, rows: slices.Clip(r.part(from, to).read())}
	parts := slices.DeleteFunc([]run[T]{r.part(r.from, from), here, r.part(to, r.to)}, func(r run[T]) bool { return r.from == r.to })
	d.runs = slices.Replace(d.runs, n, n+1, parts...)
}

func (r run[T]) part(from, to int) run[T] {
	if r.bale != nil {
		return run[T]{from: from, to: to, bale: r.bale, skip: r.skip + from - r.from}
	}
	return run[T]{from: from, to: to, rows: r.rows[from-r.from : to-r.from : to-r.from]}
}

func (r run[T]) read() []T {
	if r.bale != nil {
		return Fetch[T](r.bale, r.skip, r.skip+r.to-r.from)
	}
	return r.rows
}

// Put sets the rows from one on, and takes over their array.
func (d *Directory[T]) Put(from int, rows []T) {
	d.set(run[T]{from: from, to: from + len(rows), rows: slices.Clip(rows)})
}

// Adopt sets the rows from one on to those of a bale.
func (d *Directory[T]) Adopt(from int, b *Bale) {
	d.set(run[T]{from: from, to: from + b.Rows, bale: b})
}

func (d *Directory[T]) set(r run[T]) {
	d.mu.Lock()
	n := d.find(r.from)
	vacant := r.from < r.to && (n == len(d.runs) || d.runs[n].from >= r.to)
	if vacant {
		d.runs = slices.Insert(d.runs, n, r)
	}
	if d.mu.Unlock(); !vacant { // The script may have the address of one.
		for i, row := range r.read() {
			*d.At(r.from + i) = row
		}
	}
}

// within returns the parts of runs that lie between two rows.
func (d *Directory[T]) within(from, to int) (parts []run[T]) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for n := d.find(from); from < to && n < len(d.runs) && d.runs[n].from < to; n++ {
		r := d.runs[n]
		parts = append(parts, r.part(max(r.from, from), min(r.to, to)))
	}
	return parts
}

// Away counts the rows between two that are on other ranks.
func (d *Directory[T]) Away(from, to int) (rows int) {
	for _, r := range d.within(from, to) {
		if r.bale != nil {
			rows += r.to - r.from
		}
	}
	return rows
}

// Place returns the rank that has a row, and the first row after it that may lie elsewhere, or -1.
func (d *Directory[T]) Place(i int) (rank, end int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, r := range d.runs[d.find(i):] {
		if r.bale != nil && r.from <= i {
			return r.bale.Rank, r.to
		} else if r.bale != nil {
			return 0, r.from
		}
	}
	return 0, -1
}

// Read returns the rows between two, to be read and not changed. They stay where they are.
func (d *Directory[T]) Read(from, to int) []T {
	parts := d.within(from, to)
	if len(parts) == 1 && parts[0].to-parts[0].from == to-from {
		return parts[0].read()
	}
	rows := make([]T, to-from)
	for _, r := range parts {
		copy(rows[r.from-from:], r.read())
	}
	return rows
}

// Forget frees the runs that end by a row. Nothing may need them any more, nor the rest of their bales.
func (d *Directory[T]) Forget(to int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	n := d.find(to)
	for _, r := range d.runs[:n] {
		if r.bale != nil && r.skip+r.to-r.from == r.bale.Rows {
			go r.bale.drop()
		}
	}
	d.runs = slices.Delete(d.runs, 0, n)
}

// Send writes what another rank needs to [Receive] the rows between two.
func (d *Directory[T]) Send(w *wire.Writer, from, to int) {
	parts := d.within(from, to)
	w.Int(to - from)
	w.Int(len(parts))
	for _, r := range parts {
		w.Int(r.from - from)
		if w.Int(r.to - r.from); r.bale == nil {
			w.Int(-1)
			wire.PutExact(w, r.rows)
		} else {
			w.Int(r.skip)
			wire.Put(w, &r.bale.Ref)
		}
	}
}
