package bigmap

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

// A Join answers the look-ups of a loop over a file ahead of time, if the map has overflowed. Each would otherwise read from
// scratch space. This is a partitioned hash join, in three steps:
//
//  1. A window of the file is read ahead, and the keys of each segment of it are written out, by group.
//  2. Each group is loaded once, and its answers are written out, by segment.
//  3. When prepare comes to a segment, its answers are loaded from all the groups.
//
// An answer is found by its key, and any key that has none is looked up alone. So a row that is misread ahead costs only time.
// The zero Join is ready for one run of a loop.
type Join struct {
	mu     sync.Mutex
	first  int64 // the position at which the first window began
	window *window
	table  any   // that the window is of,
	rows   int64 // when it had logged so many
}

// A window holds the answers for some segments of a file.
type window struct {
	start, end, step int64
	values           *layout
	answers          []*shelf // of each group, with a piece for each segment; nil if the group has none to give
	asked            []int    // the number of keys in each segment

	mu     sync.Mutex
	loaded []loadedSegment // the latest is last
}

type loadedSegment struct {
	number int
	items  func() *items
}

// mostSegments bounds a window, since there is a piece for each segment and group.
const mostSegments = 2048

// answersAt returns the answers for the rows from a position up to another, or nil.
func answersAt[K comparable, V, C any](j *Join, t *table[K, V], file source.Rereading[C], keys []Key[K, C]) (answers *items, until int64) {
	at, size := file.Offset()
	if at >= size {
		return nil, size
	}
	j.mu.Lock()
	if rows := t.postponed.Load(); j.table != any(t) || j.rows != rows {
		j.first, j.window, j.table, j.rows = at, nil, t, rows
	}
	if j.window == nil || at >= j.window.end {
		stage.Invest(func() { j.window = answer(t, file, keys, at, size, at-j.first) })
	}
	w := j.window
	j.mu.Unlock()
	if at < w.start { // An earlier chunk was prepared late.
		return nil, w.start
	} else if w.answers == nil {
		return nil, w.end
	}
	number := (at - w.start) / w.step
	return w.segment(int(number)), w.start + (number+1)*w.step
}

// answer returns the window at a position, of a file of which the loop has done so many bytes.
func answer[K comparable, V, C any](t *table[K, V], file source.Rereading[C], keys []Key[K, C], at, size, done int64) *window {
	rows, bytes := t.postponed.Load(), t.logged.Load()
	held := 0
	for i := range t.parts {
		held += t.parts[i].count
	}
	// It is quicker to look keys up alone if there are few rows, or if few of the keys have overflowed.
	if size-at < bytes/32 || rows < int64(held/16) {
		return &window{start: at, end: size}
	}
	step := min(max(allowance()/64, 1<<10), 2<<20) / max(bytes/rows/48, 1) / int64(len(keys))
	if t.value.tree != nil && t.value.tree.sliced {
		step /= 4 // An answer is made of many rows.
	}
	step = max(step, 256)
	w := &window{start: max(at-step, 0), step: step, values: t.value}
	// The script may leave the loop, so what is read ahead of it is at most a few times what it has read already.
	w.end = min(size, w.start+step*min(max(4*bytes, 2*done)/step+2, mostSegments))
	w.asked = make([]int, (w.end-w.start+step-1)/step)

	each := groupsOfLane(len(t.parts))
	questions := make([]*shelf, len(w.asked))
	together(len(questions), func() func(int) {
		byGroup := make([][]byte, each*len(t.parts))
		return func(segment int) {
			from := w.start + int64(segment)*step
			file.Reread(from, from+step, func(rows *C) { w.asked[segment] = ask(t, rows, keys, byGroup) })
			questions[segment] = newShelf(len(byGroup), func(n int, data []byte) []byte {
				data, byGroup[n] = append(data, byGroup[n]...), byGroup[n][:0]
				return data
			})
		}
	})

	w.answers = make([]*shelf, each*len(t.parts))
	together(len(w.answers), func() func(int) {
		var entries items
		var asked []byte
		return func(n int) {
			o := t.cursors[n/each].overflow
			if o == nil {
				return
			}
			var reply func(data, asked []byte) []byte
			// A sealed copy pays only if the group is needed again.
			if w.end == size && o.isUntouched(n%each) {
				c, open := o.entries(n%each, false)
				if open {
					return
				}
				defer c.part.release()
				reply = c.reply
			} else if s := o.seal(n % each); s != nil {
				entries.data = s.read(slices.Grow(entries.data[:0], s.size), 0, len(s.pieces))
				entries.arrange(s.keys, t.value)
				reply = func(data, asked []byte) []byte { return entries.reply(data, asked, t.value) }
			} else {
				return
			}
			w.answers[n] = newShelf(len(questions), func(segment int, data []byte) []byte {
				asked = questions[segment].read(asked[:0], n, n+1)
				return reply(data, asked)
			})
		}
	})
	return w
}

// ask adds an absent item, for each key that the rows would look up, to the list of its group. It returns their number.
func ask[K comparable, V, C any](t *table[K, V], rows *C, keys []Key[K, C], byGroup [][]byte) (asked int) {
	var room [64]byte
	each := len(byGroup) / len(t.parts)
	eachKey(t, rows, keys, func(hash uint64, key K) {
		if lane := t.lane(hash); t.cursors[lane].overflow != nil {
			list := &byGroup[lane*each+t.cursors[lane].overflow.number(uint32(hash))]
			*list = appendItem(*list, tagOf(uint32(hash)), t.key.key(unsafe.Pointer(&key), room[:]), dead)
			asked++
		}
	})
	return asked
}

// eachKey yields the keys that the rows would look up. One that comes all the time is not yielded each time.
func eachKey[K comparable, V, C any](t *table[K, V], rows *C, keys []Key[K, C], yield func(hash uint64, key K)) {
	var recent [1024]uint64 // hashes
	cursor, bound := any(rows).(interface{ Next() bool }), bind(rows, keys)
	for finished := false; !finished; {
		func() {
			defer func() { _ = recover() }() // Prepare finds out for itself whether it needs that row's key.
			for cursor.Next() {
				for _, next := range bound {
					key := next()
					hash := t.hash(key)
					if seen := &recent[hash>>32%uint64(len(recent))]; *seen != hash {
						*seen = hash
						yield(hash, key)
					}
				}
			}
			finished = true
		}()
	}
}

// reply appends the item that f has for each of some absent ones, or else that absent one.
func (f *items) reply(data, asked []byte, values *layout) []byte {
	var tags [warmRun]uint32
	var questions, likely [warmRun][]byte
	for len(asked) > 0 {
		n := 0
		for ; n < warmRun && len(asked) > 0; n++ {
			tag, _, _, size := cutItem(asked, values)
			tags[n], questions[n], asked = tag, asked[:size], asked[size:]
		}
		f.warmth = f.warm(tags[:n], likely[:])
		for i, item := range questions[:n] {
			key, _ := split(item[tagSize:])
			if found := f.find(tags[i], key); found != nil {
				_, _, _, size := cutItem(found, values)
				if item = found[:size]; values.tree != nil && size > heavyValue {
					continue // Each row would copy it. Looked up alone, it comes back to memory if it is needed often.
				}
			}
			data = append(data, item...)
		}
	}
	return data
}

// reply is that of items, for the entries of a group that has just been replayed.
func (c *Cursor[K, V]) reply(data, asked []byte) []byte {
	var wanted [warmRun]search[K, V]
	var questions [warmRun][]byte
	for len(asked) > 0 {
		n := 0
		for ; n < warmRun && len(asked) > 0; n++ {
			tag, _, _, size := cutItem(asked, c.table.value)
			wanted[n].in, wanted[n].tag, questions[n], asked = c, tag, asked[:size], asked[size:]
		}
		c.warmth = c.table.warm(wanted[:n])
		for i, item := range questions[:n] {
			key, _ := split(item[tagSize:])
			if _, record, _ := c.part.find(wanted[i].tag, key, probeWeight); record != nil {
				data, _ = c.appendRecord(data, wanted[i].tag, record, heavyValue)
			} else {
				data = append(data, item...)
			}
		}
	}
	return data
}

// segment returns the answers for one segment. Chunks are prepared nearly in order, so only the latest few are kept.
func (w *window) segment(number int) *items {
	w.mu.Lock()
	i := slices.IndexFunc(w.loaded, func(s loadedSegment) bool { return s.number == number })
	if i < 0 {
		if len(w.loaded) > settings.Get().Workers {
			w.loaded = slices.Delete(w.loaded, 0, 1)
		}
		i, w.loaded = len(w.loaded), append(w.loaded, loadedSegment{number, sync.OnceValue(func() *items { return w.load(number) })})
	}
	load := w.loaded[i].items
	w.mu.Unlock()
	return load()
}

func (w *window) load(number int) *items {
	size := 0
	for _, s := range w.answers {
		if s != nil {
			size += int(s.pieces[number].end - s.start(number))
		}
	}
	f := &items{data: make([]byte, 0, size)}
	for _, s := range w.answers {
		if s != nil {
			f.data = s.read(f.data, number, number+1)
		}
	}
	f.arrange(w.asked[number], w.values)
	return f
}

// together does n tasks on all workers, each of which makes its own function for them. It does not use the pool, whose
// workers are in prepare, and waiting for the result.
func together(n int, worker func() func(task int)) {
	var next atomic.Int64
	var all sync.WaitGroup
	for range min(n, settings.Get().Workers) {
		all.Go(func() {
			do := worker()
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				heap.Throttle()
				do(i)
			}
		})
	}
	all.Wait()
}
