package chunk

import (
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// A Splitter is the piece of a stage that appends to groups. Prepare sorts
// values by shard, and the shards take them side by side; nothing is left to do in order.
type Splitter[K comparable, T any, C Codec[T]] struct {
	groups *Groups[K, T, C]
	clone  func(K) K
	setup  source.Setup
}

// Init names the groups to append to, which must not be nil when the stage
// runs. If keys can be views of a chunk, cloneKey copies one; otherwise it is nil.
func (s *Splitter[K, T, C]) Init(groups *Groups[K, T, C], cloneKey func(K) K) {
	s.groups, s.clone = groups, cloneKey
	groups.allowSurplus()
}

// In returns the piece's part of a batch.
func (s *Splitter[K, T, C]) In(out *source.Batch) *Buckets[K, T] {
	return &source.PartOf(out, s.setup.Slot).(*splitPart[K, T, C]).Buckets
}

// Attach is called by the stage.
func (s *Splitter[K, T, C]) Attach(setup source.Setup) source.Committer {
	s.setup = setup
	return &splitCommitter[K, T, C]{splitter: s}
}

// Buckets holds the values that one chunk appends to groups, by shard.
type Buckets[K comparable, T any] struct {
	hasher  hasher[K]
	shift   uint
	buckets []bucket[K, T]
}

type bucket[K comparable, T any] struct {
	keys   []keyed[K]
	values []T
	count  int // of keys and values in use
}

func (b *bucket[K, T]) grow() {
	more := b.count/2 + 4
	b.keys = append(make([]keyed[K], 0, b.count+more), b.keys...)[:b.count+more]
	b.values = append(make([]T, 0, b.count+more), b.values...)[:b.count+more]
}

func (b *bucket[K, T]) used() ([]keyed[K], []T) { return b.keys[:b.count], b.values[:b.count] }

// Add appends a zero value to the group of key, for a row. The pointer is valid until the next Add.
func (p *Buckets[K, T]) Add(row int, key K) *T {
	// This is hasher.hash, which is too long to be inlined.
	var hash uint32
	if unsafe.Sizeof(key) == 8 && p.hasher.integer {
		hash = mix(*(*uint64)(unsafe.Pointer(&key)) ^ p.hasher.salt)
	} else {
		hash = p.hasher.hash(key)
	}
	b := &p.buckets[uint64(hash)>>(p.shift&63)]
	if b.count == len(b.keys) {
		b.grow()
	}
	k, value := &b.keys[b.count], &b.values[b.count]
	b.count++
	k.key, k.hash, k.row = key, hash, int32(row)
	var zero T
	*value = zero
	return value
}

// reset empties p, and gives it a bucket for each value of a hash's top bits.
func (p *Buckets[K, T]) reset(h hasher[K], shift uint) {
	if p.hasher, p.shift = h, shift; len(p.buckets) != 1<<(32-shift) {
		p.buckets = make([]bucket[K, T], 1<<(32-shift))
	}
	for i := range p.buckets {
		// Other cores have read it. Clearing takes its cache lines back all at once, where Add would wait for each.
		b := &p.buckets[i]
		clear(b.keys[:b.count])
		clear(b.values[:b.count])
		b.count = 0
	}
}

type splitCommitter[K comparable, T any, C Codec[T]] struct {
	splitter *Splitter[K, T, C]
	spread   bool // on a rank other than 0: entries wait there, in parcels
}

func (c *splitCommitter[K, T, C]) Lanes() int { return c.splitter.setup.Lanes }
func (c *splitCommitter[K, T, C]) Flush()     {}

func (c *splitCommitter[K, T, C]) Part(old source.Part) source.Part {
	p, ok := old.(*splitPart[K, T, C])
	if !ok {
		p = new(splitPart[K, T, C])
	}
	p.splitter = c.splitter
	if g := c.splitter.groups; g != nil && g.loan == nil {
		p.reset(g.hasher, g.shift)
	} else if spreadable[K, T, C]() {
		h, width := jobLayout[K]()
		p.reset(h, uint(32-width))
	} else {
		p.reset(newHasher[K](), 32)
	}
	p.dropParcels()
	p.spread = c.spread
	return p
}

type splitPart[K comparable, T any, C Codec[T]] struct {
	Buckets[K, T]
	splitter *Splitter[K, T, C]
	arrived  bucket[K, T] // from another rank, before it is sorted by shard
	spread   bool
	parcels  []parcel[K, T] // by segment, if the entries have stayed on another rank
}

func (p *splitPart[K, T, C]) Seal(source.Segment) {}

func (p *splitPart[K, T, C]) Apply(lane int, s source.Segment) {
	g := p.splitter.groups
	if g.abroad.Load() != nil {
		return
	}
	buckets := p.buckets
	if len(p.parcels) > 0 {
		buckets = p.parcels[s.Index].fetched
	}
	for i := lane; i < len(buckets); i += p.splitter.setup.Lanes {
		if keys, values := buckets[i].within(s.From, s.To); len(keys) > 0 {
			g.add(g.shards[i], keys, values, p.splitter.clone)
		}
	}
}

func (p *splitPart[K, T, C]) Memory() int {
	n := 0
	for _, b := range p.buckets {
		n += b.count
	}
	return n * (int(unsafe.Sizeof(keyed[K]{})) + rowSize[T]())
}
