package chunk

import (
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
	"github.com/makeparallel/makeparallel/runtime/internal/scratch"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
	"github.com/makeparallel/makeparallel/runtime/job"
)

// SplitParts is [Split], on the Last pass, for keys that are each in one file.
// There is no shuffle: every file is split alone. Nothing is spilled: past the
// budget a file's groups are dropped, and read again when one is asked for.
//
// It calls Split if the list is not lazy, or its files cannot be read again.
func SplitParts[K comparable, T, S any, C Codec[T], D Codec[S]](g *Groups[K, T, C], l List[S, D], split func(rows []S, out *Buckets[K, T])) {
	m := newMeter()
	defer m.end()
	consumed := g != nil && l.consume(func(z *lazy[S], p Producer[S]) {
		g.comeHome()
		if files, ok := p.(PartedProducer[S]); ok && g.Len() == 0 && files.Parts() > 0 {
			z.count = splitParts(g, files, split, m)
		} else {
			z.count = shuffle(g, p.Read, split, m)
		}
	})
	if !consumed {
		splitList(g, l, Last, split, m)
	}
}

// parted holds the groups of files that were split alone.
type parted[K comparable, T any, C Codec[T]] struct {
	hasher hasher[K]
	keys   []K           // in file order
	shares map[K][]share // one for each file that has the key
	parts  []part[K, T, C]

	// reread splits a file again, spilling past floor bytes if the budget is full.
	reread func(part int, floor int64) *shard[K, T, C]
	name   func(part int) string

	mu     sync.Mutex
	recent []int // parts that were read again and may be dropped, oldest first
}

// A share is the rows that one file has of one key.
type share struct{ part, count int }

type part[K comparable, T any, C Codec[T]] struct {
	mu      sync.Mutex
	shard   *shard[K, T, C] // nil if dropped
	rereads int
}

const (
	// neverSpill is a floor that no shard reaches.
	neverSpill = math.MaxInt64
	// maxRereads is how often a file is dropped again. A script that keeps
	// moving between files would otherwise read one for every key.
	maxRereads = 2
)

func splitParts[K comparable, T, S any, C Codec[T]](g *Groups[K, T, C], files PartedProducer[S], split func([]S, *Buckets[K, T]), m *meter) (count int) {
	m.show(-1)
	var idle reuse.Pool
	read := func(part int, floor int64) (s *shard[K, T, C], rows int, ok bool) {
		s = newShard[K, T, C](floor)
		ok = files.ReadPart(part, func(block []S) func() {
			batch, reused := idle.Get().(*Buckets[K, T])
			if !reused {
				batch = new(Buckets[K, T])
			}
			batch.reset(g.hasher, 32)
			split(block, batch)
			n := len(block)
			return func() {
				rows += n
				keys, values := batch.buckets[0].used()
				g.add(s, keys, values, nil)
				idle.Put(batch)
			}
		})
		return s, rows, ok
	}

	d := &parted[K, T, C]{hasher: g.hasher, shares: map[K][]share{}, parts: make([]part[K, T, C], files.Parts()), name: files.Name}
	var checking sync.Mutex
	d.reread = func(part int, floor int64) *shard[K, T, C] {
		s, _, ok := read(part, floor)
		if !ok {
			checking.Lock()
			defer checking.Unlock()
			files.CheckPart(part)
		}
		return s
	}

	type summary struct {
		keys   []K
		counts []int
		rows   int
	}
	summaries := make([]summary, len(d.parts))
	var firstBad atomic.Int64
	firstBad.Store(int64(len(d.parts)))
	eachBySize(len(d.parts), files.Name, func(i int) {
		if int64(i) > firstBad.Load() {
			return
		}
		s, rows, ok := read(i, neverSpill)
		if !ok {
			firstBad.Store(int64(i))
		}
		summaries[i].rows = rows
		m.add(rows, 0)
		for n := range s.groups {
			summaries[i].keys = append(summaries[i].keys, s.groups[n].key)
			summaries[i].counts = append(summaries[i].counts, s.groups[n].count())
		}
		// The other half of the allowance is for the files in flight.
		if overBudget(allowance() / 2) {
			s.discard()
		} else {
			d.parts[i].shard = s
		}
	})
	m.hide()
	began := stats.Now()
	for i, s := range summaries {
		files.CheckPart(i)
		count += s.rows
		for n, key := range s.keys {
			if d.shares[key] == nil {
				d.keys = append(d.keys, key)
			}
			d.shares[key] = append(d.shares[key], share{i, s.counts[n]})
		}
	}
	g.parted = d
	m.add(0, stats.Now()-began)
	return count
}

// eachBySize calls do for each file, in parallel. The files' sizes decide the
// order, or under static assignment which worker gets which.
func eachBySize(files int, path func(int) string, do func(int)) {
	numbers := make([]int, files)
	for i := range numbers {
		numbers[i] = i
	}
	size := func(i int) int64 {
		if info, err := os.Stat(path(i)); err == nil {
			return info.Size()
		}
		return 0 // Reading it will say why.
	}
	job.Over(numbers, size, func(i int) struct{} { do(i); return struct{}{} }).Run()
}

func (d *parted[K, T, C]) count(key K) (n int) {
	if d != nil {
		for _, s := range d.shares[key] {
			n += s.count
		}
	}
	return n
}

// read puts the rows of key at the start of rows, and returns the rest.
func (d *parted[K, T, C]) read(key K, rows []T) []T {
	if d != nil {
		for _, s := range d.shares[key] {
			if d.readShare(key, s, rows[:s.count]) {
				d.retire(s.part)
			}
			rows = rows[s.count:]
		}
	}
	return rows
}

// readShare reports whether it read the file again, into a shard that may be dropped.
func (d *parted[K, T, C]) readShare(key K, share share, rows []T) (droppable bool) {
	p := &d.parts[share.part]
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shard == nil {
		p.rereads++
		if droppable = p.rereads <= maxRereads; droppable {
			p.shard = d.reread(share.part, neverSpill)
		} else {
			p.shard = d.reread(share.part, allowance()/8)
			p.shard.floor = 0
			p.shard.settle()
		}
	}
	n := p.shard.find(d.hasher.hash(key), key)
	if n < 0 || p.shard.groups[n].count() != len(rows) {
		scratch.Fail("%s changed while it was being used; run again when nothing is writing to it", d.name(share.part))
	}
	p.shard.read(&p.shard.groups[n], rows)
	return droppable
}

// retire notes that part was read again, and drops older ones while the budget
// is full. Each worker keeps the file that it may be working on.
func (d *parted[K, T, C]) retire(part int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.recent = append(d.recent, part)
	for len(d.recent) > settings.Get().Workers && overBudget(0) {
		p := &d.parts[d.recent[0]]
		d.recent = slices.Delete(d.recent, 0, 1)
		p.mu.Lock()
		p.shard.discard()
		p.shard = nil
		p.mu.Unlock()
	}
}
