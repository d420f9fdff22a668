package bigmap

import (
	"slices"

	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// Rows is a cursor over a chunk that can look a little way ahead.
type Rows interface {
	// Near returns how many rows Skip can reach, the current one included.
	Near() int
	// Skip moves on by so many rows, or back.
	Skip(rows int)
}

// A Key returns the function that computes the key of a cursor's current row. That may panic, or be wrong.
type Key[K, C any] = func(rows *C) func() K

func bind[K, C any](rows *C, keys []Key[K, C]) []func() K {
	bound := make([]func() K, len(keys))
	for i, key := range keys {
		bound[i] = key(rows)
	}
	return bound
}

// A Probe makes the look-ups of one run of prepare in one map, and gets ready for those of the next few rows. Each would
// otherwise wait for memory twice, for the index and then for the record, and no two would wait together.
type Probe[K comparable, V any] struct {
	m      map[K]V
	table  *table[K, V] // nil if the map is small
	rows   Rows
	keys   []func() K
	wait   int // rows that have been warmed for
	warmth uint64

	answers *items // for those rows, or nil
	// follow brings the answers up to the current row, and returns how many rows they cover, up to most. It may be nil.
	follow func(most int) (*items, int)
}

// NewProbe returns a probe for a cursor. The keys are foreseen if that is a [Rows].
func NewProbe[K comparable, V, C any](j *Join, m map[K]V, rows *C, keys ...Key[K, C]) Probe[K, V] {
	t := Of(m).table()
	near, ok := any(rows).(Rows)
	if t == nil || len(keys) == 0 || !ok || t.isAway() {
		return Probe[K, V]{m: m, table: t, wait: 1 << 30}
	}
	p := Probe[K, V]{m: m, table: t, rows: near, keys: bind(rows, keys)}
	if file, ok := any(rows).(source.Rereading[C]); ok && t.postponed.Load() > 0 {
		var answers *items
		var until int64
		keys := slices.Clone(keys) // so that the caller's stay on its stack
		offset := func(ahead int) int64 {
			near.Skip(ahead)
			at, _ := file.Offset()
			near.Skip(-ahead)
			return at
		}
		p.follow = func(most int) (*items, int) {
			if offset(0) >= until {
				answers, until = answersAt(j, t, file, keys)
			}
			for answers != nil && most > 1 && offset(most-1) >= until {
				most /= 2
			}
			return answers, most
		}
	}
	return p
}

// Get is m[key].
func (p *Probe[K, V]) Get(key K) V {
	if p.table != nil {
		value, _ := p.table.lookup(&key, p.answers, probeWeight)
		return value
	}
	return p.m[key]
}

// Lookup is the m[key] that has two results.
func (p *Probe[K, V]) Lookup(key K) (V, bool) {
	if p.table != nil {
		return p.table.lookup(&key, p.answers, probeWeight)
	}
	value, ok := p.m[key]
	return value, ok
}

// Ahead is called once for each row.
func (p *Probe[K, V]) Ahead() {
	if p.wait--; p.wait <= 0 {
		p.warm()
	}
}

func (p *Probe[K, V]) warm() {
	if p.keys == nil {
		p.wait = 1 << 30
		return
	}
	if p.wait = min(p.rows.Near(), warmRun); p.follow != nil {
		p.answers, p.wait = p.follow(p.wait)
	}
	var wanted [warmRun]search[K, V]
	for _, key := range p.keys {
		some := wanted[:p.foresee(key, wanted[:p.wait])]
		if p.answers != nil {
			some = p.unanswered(some)
		}
		p.warmth += p.table.warm(some)
	}
}

// unanswered warms the answers for some searches, and returns those that will go on to a partition.
func (p *Probe[K, V]) unanswered(wanted []search[K, V]) []search[K, V] {
	var tags [warmRun]uint32
	var likely [warmRun][]byte
	for i := range wanted {
		tags[i] = wanted[i].tag
	}
	p.warmth += p.answers.warm(tags[:len(wanted)], likely[:])
	rest := wanted[:0]
	for i, s := range wanted {
		if likely[i] == nil || isAbsent(likely[i]) {
			rest = append(rest, s)
		}
	}
	return rest
}

// foresee fills in the searches for the next rows' keys, as far as there are any, and leaves the cursor where it was.
func (p *Probe[K, V]) foresee(key func() K, wanted []search[K, V]) (n int) {
	defer func() {
		_ = recover() // Prepare finds out for itself whether it needs that row's key.
		p.rows.Skip(-n)
	}()
	for t := p.table; n < len(wanted); {
		hash := t.hash(key())
		wanted[n].in, wanted[n].tag = &t.cursors[t.lane(hash)], tagOf(uint32(hash))
		p.rows.Skip(1)
		n++
	}
	return n
}
