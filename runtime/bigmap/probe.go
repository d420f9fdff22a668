package bigmap

// Rows is a cursor over a chunk that can look a little way ahead.
type Rows interface {
	// Near returns how many rows Skip can reach, the current one included.
	Near() int
	// Skip moves on by so many rows, or back.
	Skip(rows int)
}

// A Probe prepares the caches for the look-ups of a join. Each would otherwise wait for memory twice, for the index and
// then for the record, and no two would wait together. It changes no result.
type Probe[K comparable, V any] struct {
	table  *table[K, V] // nil if the map is small
	rows   Rows
	key    func() K
	wait   int // rows that have been warmed for
	warmth uint64
}

// NewProbe returns a probe for one run of prepare. Key computes the key of the cursor's current row. It may panic, or be wrong.
func NewProbe[K comparable, V any](m map[K]V, rows Rows, key func() K) Probe[K, V] {
	return Probe[K, V]{table: Of(m).table(), rows: rows, key: key}
}

// Ahead is called once for each row.
func (p *Probe[K, V]) Ahead() {
	if p.wait--; p.wait <= 0 {
		p.warm()
	}
}

func (p *Probe[K, V]) warm() {
	t := p.table
	if t == nil {
		p.wait = 1 << 30
		return
	}
	var wanted [warmRun]search[K, V]
	p.wait = min(p.rows.Near(), warmRun)
	p.warmth = t.warm(wanted[:p.foresee(wanted[:p.wait])])
}

// foresee fills in the searches for the next rows' keys, as far as there are any, and leaves the cursor where it was.
func (p *Probe[K, V]) foresee(wanted []search[K, V]) (n int) {
	defer func() {
		_ = recover() // Prepare finds out for itself whether it needs that row's key.
		p.rows.Skip(-n)
	}()
	for t := p.table; n < len(wanted); {
		hash := t.hash(p.key())
		wanted[n].in, wanted[n].tag = &t.cursors[t.lane(hash)], tagOf(uint32(hash))
		p.rows.Skip(1)
		n++
	}
	return n
}
