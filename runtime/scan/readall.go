package scan

import (
	"bytes"
	"io"
	"runtime/debug"
	"slices"
	"sync"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/stage"
)

// ReadAllAhead gives the results of ReadAll, using every core. Records that
// are near each other share their allocations, so one that is kept keeps its
// neighbours alive; each has no spare capacity, so none can overwrite another.
func (r *CSVReader) ReadAllAhead() ([][]string, error) {
	defer func(reuse bool) { r.ReuseRecord = reuse }(r.ReuseRecord)
	r.ReuseRecord = false

	if rows := r.Rows(); rows != nil {
		defer pauseCollector(rows.Extent().Remaining)()
	}
	var all gathering
	all.piece.Init(all.keep, all.merge)
	run := stage.Start(stage.Loop{Name: "csv.Reader.ReadAll", Cost: 200, Isolated: true}, r.Rows, all.prepare, &all.piece)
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
		debug.SetGCPercent(percent)
		paused.Unlock()
	}
}

// A gathering holds records in runs until their number is known.
type gathering struct {
	piece stage.Reduce[[]string, [][]string]
	runs  [][][]string
	loose [][]string // read one by one since the last run
}

func (g *gathering) prepare(rows *Records, out *stage.Batch) {
	records := g.piece.In(out)
	// With text of its own, the cursor's views can be kept.
	rows.data, rows.spare = bytes.Clone(rows.data), nil
	left := bytes.Count(rows.data, []byte{'\n'})
	var slab []string
	for ; rows.Next(); left-- {
		n := rows.Len()
		if len(slab) < n {
			slab = make([]string, max(n, min(n*left, len(rows.data))))
		}
		record := slab[:n:n]
		if slab = slab[n:]; rows.parsed {
			copy(record, rows.cells)
		} else {
			rows.fill(record, rows.origin+rows.at*n)
		}
		*records.Add(rows.Row()) = record
	}
	rows.spare = nil
}

func (g *gathering) keep(records [][]string, run *[][]string) { *run = slices.Clone(records) }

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
	records := make([][]string, total, grownCapacity(total))
	pool.Each(len(runs), func(i int) { copy(records[starts[i]:], runs[i]) })
	return records
}

// grownCapacity returns the capacity that n records have after being appended
// one at a time, which a script can see. Large slices grow by a rule that is
// cheaper to compute than to follow.
func grownCapacity(n int) int {
	const small, page, size = 2048, 8192, int(unsafe.Sizeof([]string{}))
	var grown [][]string
	for cap(grown) < min(n, small) {
		grown = append(grown[:cap(grown)], nil)
	}
	c := cap(grown)
	for c < n {
		c += (c + 3*256) / 4
		c = (c*size + page - 1) / page * page / size
	}
	return c
}
