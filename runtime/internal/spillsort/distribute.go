package spillsort

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stash"
	"github.com/makeparallel/makeparallel/runtime/sorts"
)

// An entry is a row on its way through a sort: a header, a key that is ordered as bytes, and perhaps the row itself. The header has
// the entry's size, where its key ends, and the row's number.
type entry []byte

const headerBytes = 12

func (e entry) seal(keyEnd, row int) {
	binary.LittleEndian.PutUint32(e, uint32(len(e)))
	binary.LittleEndian.PutUint32(e[4:], uint32(keyEnd))
	binary.LittleEndian.PutUint32(e[8:], uint32(row))
}

func firstEntry(data []byte) entry { return data[:binary.LittleEndian.Uint32(data)] }
func (e entry) key() []byte        { return e[headerBytes:binary.LittleEndian.Uint32(e[4:])] }
func (e entry) value() []byte      { return e[binary.LittleEndian.Uint32(e[4:]):] }
func (e entry) row() int           { return int(binary.LittleEndian.Uint32(e[8:])) }

// each yields the entries in data, with their offsets.
func each(data []byte) iter.Seq2[int, entry] {
	return func(yield func(int, entry) bool) {
		for at := 0; at < len(data); {
			e := firstEntry(data[at:])
			if !yield(at, e) {
				return
			}
			at += len(e)
		}
	}
}

// A source is some entries, of about the given size, that can be appended to a slice. It may use the buffer.
type source struct {
	size int
	load func(entries []byte, buffer *[]byte) []byte
}

// A bench is what one worker needs.
type bench struct {
	entries, buffer, dealt []byte
	numbers                []int // for each entry, its offset or its bucket
}

var benches = reuse.Pool{New: func() any { return new(bench) }}

func (b *bench) load(sources ...source) []byte {
	b.entries, b.numbers = slices.Grow(b.entries[:0], sizeOf(sources)), b.numbers[:0]
	for _, s := range sources {
		b.entries = s.load(b.entries, &b.buffer)
	}
	return b.entries
}

func sizeOf(sources []source) (size int) {
	for _, s := range sources {
		size += s.size
	}
	return size
}

// distribute is a stable sample sort that keeps to the budget. It deals the entries into buckets, which may spill, sorts each
// in memory, and joins what finish makes of them. Entries with equal keys go to one call of finish.
//
// Each key of the sample has a bucket to itself, which needs no sorting. So one skewed key costs nothing, and a bucket
// that is still too large has fewer keys than before when it is dealt again.
func distribute[R any](sources []source, finish func(iter.Seq[entry]) []R) []R {
	const cached, largest, leastCuts, mostCuts = 512 << 10, 256 << 20, 15, 511
	size, s := sizeOf(sources), settings.Get()
	// A unit is what a worker takes at once. Small ones fit the processor's cache, but make many short reads if they spill.
	units := 400
	if int64(size) > s.Memory/4 {
		units = 128
	}
	unit := int(max(min(s.Memory/int64(32*s.Workers), int64(max(cached, size/units)), largest), 4<<10))
	if size <= 2*unit {
		b := benches.Get().(*bench)
		defer benches.Put(b)
		return finish(b.sort(sources))
	}
	// Each batch has a piece for each bucket. Where there would be too many to list, there are fewer buckets, which are dealt again.
	listed := int(s.Memory/12) / (size / unit) / (2 * stash.DivisionBytes)
	cuts := sample(sources, min(size/unit, max(listed, leastCuts), mostCuts))
	var batches [][]source
	for size := unit; len(sources) > 0; sources = sources[1:] {
		if size >= unit {
			batches, size = append(batches, nil), 0
		}
		batches[len(batches)-1], size = append(batches[len(batches)-1], sources[0]), size+sources[0].size
	}
	dealt := make([]stash.Divided, len(batches))
	pool.Each(len(batches), func(i int) {
		b := benches.Get().(*bench)
		defer benches.Put(b)
		dealt[i] = b.deal(batches[i], cuts)
	})
	results := make([][]R, cuts.buckets())
	pool.Each(len(results), func(bucket int) {
		var parts []source
		for _, batch := range dealt {
			if p := batch.Piece(bucket); p.Size > 0 {
				parts = append(parts, source{p.Size, func(entries []byte, buffer *[]byte) []byte { return append(entries, p.Read(buffer)...) }})
			}
		}
		if bucket%2 == 1 {
			results[bucket] = finish(stream(parts))
		} else if parts != nil {
			results[bucket] = distribute(parts, finish)
		}
	})
	for _, batch := range dealt {
		batch.Free()
	}
	return slices.Concat(results...)
}

// stream yields the entries of the sources as they are.
func stream(sources []source) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		b := benches.Get().(*bench)
		defer benches.Put(b)
		for _, s := range sources {
			for _, e := range each(b.load(s)) {
				if !yield(e) {
					return
				}
			}
		}
	}
}

func (b *bench) sort(sources []source) iter.Seq[entry] {
	data := b.load(sources...)
	for at := range each(data) {
		b.numbers = append(b.numbers, at)
	}
	order := sorts.InOrder(len(b.numbers), func(i int) string {
		key := entry(data[b.numbers[i]:]).key()
		return unsafe.String(unsafe.SliceData(key), len(key))
	})
	return func(yield func(entry) bool) {
		for i := range order {
			if !yield(firstEntry(data[b.numbers[i]:])) {
				return
			}
		}
	}
}

// deal stores the entries of the sources as one piece for each bucket.
func (b *bench) deal(sources []source, cuts *cuts) stash.Divided {
	// A bucket's end is first its size, then its start, and moves on as it is filled.
	data, ends := b.load(sources...), make([]uint32, cuts.buckets())
	for _, e := range each(data) {
		bucket := cuts.bucketOf(e.key())
		b.numbers = append(b.numbers, bucket)
		ends[bucket] += uint32(len(e))
	}
	from := uint32(0)
	for i, size := range ends {
		ends[i], from = from, from+size
	}
	b.dealt = slices.Grow(b.dealt[:0], len(data))[:len(data)]
	for _, bucket := range b.numbers {
		e := firstEntry(data)
		ends[bucket] += uint32(copy(b.dealt[ends[bucket]:], e))
		data = data[len(e):]
	}
	return stash.Divide(b.dealt, ends)
}

// cuts are different keys, in order. Bucket 2i+1 is for key i itself, and bucket 2i for those just before it.
type cuts struct {
	keys  [][]byte
	skip  int      // the length of what all the keys begin with
	words []uint64 // the next eight bytes of each
}

func (c *cuts) buckets() int { return 2*len(c.keys) + 1 }

// sample returns at most n keys that divide the sources about evenly.
func sample(sources []source, n int) *cuts {
	const taken = 32 // from each source that is looked at
	found := make([][][]byte, min(len(sources), n/2+8))
	pool.Each(len(found), func(i int) {
		b := benches.Get().(*bench)
		defer benches.Put(b)
		data := b.load(sources[(2*i+1)*len(sources)/(2*len(found))])
		for at, e := range each(data) {
			if at >= len(found[i])*(len(data)/taken) {
				found[i] = append(found[i], bytes.Clone(e.key()))
			}
		}
	})
	all, c := slices.Concat(found...), new(cuts)
	if len(all) == 0 {
		return c
	}
	slices.SortFunc(all, bytes.Compare)
	for i := range n {
		c.keys = append(c.keys, all[(i+1)*len(all)/(n+1)])
	}
	c.keys = slices.CompactFunc(c.keys, bytes.Equal)
	for first, last := c.keys[0], c.keys[len(c.keys)-1]; c.skip < min(len(first), len(last)) && first[c.skip] == last[c.skip]; {
		c.skip++
	}
	for _, key := range c.keys {
		c.words = append(c.words, wordOf(key[c.skip:]))
	}
	return c
}

func wordOf(key []byte) uint64 {
	if len(key) >= 8 {
		return binary.BigEndian.Uint64(key)
	}
	var word uint64
	for i, c := range key {
		word |= uint64(c) << (56 - 8*i)
	}
	return word
}

func (c *cuts) bucketOf(key []byte) int {
	from, to := 0, len(c.keys)
	if to > 0 && bytes.HasPrefix(key, c.keys[0][:c.skip]) { // Most keys are placed by their words alone.
		word := wordOf(key[c.skip:])
		for n := to; n > 1; n -= n / 2 {
			_, below := bits.Sub64(c.words[from+n/2-1], word, 0)
			from += n / 2 & -int(below)
		}
		if c.words[from] != word {
			_, below := bits.Sub64(c.words[from], word, 0)
			return 2 * (from + int(below))
		}
	}
	i, found := slices.BinarySearchFunc(c.keys[from:to], key, bytes.Compare)
	if found {
		return 2*(from+i) + 1
	}
	return 2 * (from + i)
}
