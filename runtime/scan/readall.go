package scan

import (
	"bytes"
	"encoding/csv"
	"io"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/grow"
	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

// ReadAll gives the results of r.ReadAll, using every core. Records that
// are near each other share their allocations, so one that is kept keeps its
// neighbours alive; each has no spare capacity, so none can overwrite another.
func ReadAll(r *csv.Reader) ([][]string, error) {
	defer func(reuse bool) { r.ReuseRecord = reuse }(r.ReuseRecord)
	r.ReuseRecord = false

	var all gathering
	for start := r.InputOffset(); r.InputOffset()-start < smallInput && !settings.Forced.Load(); {
		record, err := r.Read()
		if err == io.EOF {
			return all.loose, nil
		} else if err != nil {
			return nil, err
		}
		all.loose = append(all.loose, record)
	}
	open := func() stage.Source[Records] { return RecordRows(r) }
	if rows := open(); rows != nil {
		size := rows.Extent().Remaining
		defer pauseCollector(size)()
		if size >= 2*slabBytes {
			all.text.Bytes, all.fields.Bytes, all.records.Bytes = slabBytes, slabBytes, slabBytes
		}
	}
	all.piece.Init(all.keep, all.merge)
	run := stage.Start(stage.Loop{Name: "csv.Reader.ReadAll", Cost: 200, Isolated: true}, open, all.prepare, &all.piece)
	for {
		if run.Ready() {
			run.Commit()
		}
		record, err := r.Read()
		if err == io.EOF {
			return all.collect(), nil
		} else if err != nil {
			run.Leave()
			return nil, err
		}
		all.loose = append(all.loose, record)
	}
}

// smallInput is how much is read before anything is set up, which for a small file would cost more than it saves.
const smallInput = 32 << 10

// slabBytes is the size of the allocations that the records of a large input share.
const slabBytes = 16 << 20

// paused is held while the collector is paused, so that pauses never chain.
var paused sync.Mutex

// pauseCollector stops collections while a large input of known size is read,
// if the budget has room. Nearly all that is allocated stays alive, so they
// would free nothing, and they take longer than the reading.
func pauseCollector(size int64) (resume func()) {
	const large, growth = 4 << 20, 8
	if size < large || size > settings.Get().Memory/growth || !paused.TryLock() {
		return func() {}
	}
	percent := debug.SetGCPercent(-1)
	return func() {
		// Collect next when the heap has doubled, as if a collection had just found all of it alive.
		sample := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
		metrics.Read(sample)
		limit := debug.SetMemoryLimit(-1)
		debug.SetMemoryLimit(min(limit, 2*int64(sample[0].Value.Uint64())))
		runtime.AddCleanup(new(*int), func(int) {
			debug.SetGCPercent(percent)
			debug.SetMemoryLimit(limit)
			paused.Unlock()
		}, 0)
	}
}

// A gathering holds records in runs until their number is known.
type gathering struct {
	piece stage.Reduce[[]string, [][]string]
	runs  [][][]string
	loose [][]string // read one by one since the last run

	text    grow.Slab[byte]
	fields  grow.Slab[string]
	records grow.Slab[[]string]
}

func (g *gathering) prepare(rows *Records, out *stage.Batch) {
	records := g.piece.In(out)
	// With text of its own, the cursor's views can be kept.
	rows.data, rows.spare = append(g.text.Take(len(rows.data))[:0], rows.data...), nil
	left := bytes.Count(rows.data, []byte{'\n'})
	var slab []string
	for ; rows.Next(); left-- {
		n := rows.Len()
		if len(slab) < n {
			slab = g.fields.Take(max(n, min(n*left, len(rows.data))))
		}
		record := slab[:n:n]
		if slab = slab[n:]; rows.parsed {
			copy(record, rows.cells)
		} else {
			rows.fill(record, rows.origin+rows.at*n)
		}
		*records.Add(rows.Row()) = record
	}
	rows.spare, rows.outgrown = nil, nil
}

func (g *gathering) keep(records [][]string, run *[][]string) {
	*run = append(g.records.Take(len(records))[:0], records...)
}

func (g *gathering) merge(run *[][]string) {
	g.runs = append(g.runs, g.loose, *run)
	g.loose = nil
}

func (g *gathering) collect() [][]string {
	if g.runs == nil {
		return g.loose
	}
	runs := append(g.runs, g.loose)
	starts := make([]int, len(runs)+1)
	for i, run := range runs {
		starts[i+1] = starts[i] + len(run)
	}
	total := starts[len(runs)]
	records := grow.Make[[]string](total, grow.Stepwise[[]string](0, total))
	pool.Each(len(runs), func(i int) { copy(records[starts[i]:], runs[i]) })
	return records
}
