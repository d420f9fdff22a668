package stage

import (
	"sync/atomic"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

// A meter reports on one run. All methods do nothing on a nil meter, and only
// now and record may be called by workers.
//
// Ordered time is all the time of the script's goroutine within the loop,
// declined rows included, except when it does a worker's job, waits, or is in an inner stage.
type meter struct {
	name    string
	file    *stats.File // may be nil
	line    *stats.Line // may be nil
	history *history
	nested  bool

	inCommit bool
	booked   int64 // the variable of that name, at the mark

	totals stats.Totals  // not yet given to the file
	mark   time.Duration // time is accounted for up to here
	saved  time.Duration
	alone  time.Duration // ordered time in this commit
	seen   time.Duration // what the file had sampled at the mark
}

const saveInterval = 100 * time.Millisecond

// committing counts the metered commits in progress, and tasks. A run that
// starts during one is nested in it.
var committing atomic.Int32

// booked is the time that runs have accounted for, apart from nested ones.
var booked atomic.Int64

// runningTasks counts only the tasks.
var runningTasks atomic.Int32

// sharing reports whether a stage is committing, or workers are helping with something other than tasks.
func sharing() bool {
	tasks := runningTasks.Load()
	return committing.Load() > tasks || pool.Busy() > int(tasks)
}

func newMeter(name string, h *history) *meter {
	file, terminal := stats.Report.Load(), stats.Terminal()
	nested := committing.Load() > 0
	if nested || !settings.Get().Progress {
		terminal = nil
	}
	if file == nil && terminal == nil {
		return nil
	}
	m := &meter{name: name, file: file, history: h, nested: nested, mark: stats.Now(), seen: file.Sampled(), booked: booked.Load()}
	m.totals.Runs = 1
	if terminal != nil {
		m.line = stats.NewLine(terminal)
	}
	return m
}

func (m *meter) now() time.Duration {
	if m == nil {
		return 0
	}
	return stats.Now()
}

func (m *meter) record(worker int, kind string, start time.Duration) {
	if m != nil && m.file != nil {
		m.file.Record(m.name, stats.Span{Worker: worker, Kind: kind, Start: start, End: stats.Now()})
	}
}

// account books the time since the mark.
func (m *meter) account(ordered bool) {
	now, seen := stats.Now(), m.file.Sampled()
	took := now - m.mark
	m.mark = now
	m.totals.Wall += took
	m.history.elapsed.Add(int64(took))
	if !m.nested {
		if !m.inCommit { // The script's loop may have run inner stages, which book their own time.
			took = max(0, took-time.Duration(booked.Load()-m.booked))
		}
		m.booked = booked.Add(int64(took))
	}
	if ordered {
		m.totals.Ordered, m.alone = m.totals.Ordered+took, m.alone+took
		m.totals.Sampled += seen - m.seen
	}
	m.seen = seen
}

// exit ends a visit of the script to the runtime. The script may end at any
// moment afterwards, so the file is saved.
func (m *meter) exit() {
	if m != nil {
		m.account(true)
		m.save()
	}
}

func (m *meter) save() {
	if m.file != nil {
		m.file.Add(m.name, m.totals, m.nested)
		if !m.nested || committing.Load() == 0 { // or else an outer stage soon will
			// The path was writable at the start. Losing it now is no reason
			// to change what the script prints or returns.
			_ = m.file.Save()
		}
	}
	m.totals, m.saved = stats.Totals{}, m.mark
}

// begin and end enclose a commit.
func (m *meter) begin() {
	if m != nil {
		committing.Add(1)
		m.account(true)
		m.alone, m.inCommit = 0, true
	}
}

// end also books as ordered the time by which the busiest lane outlasts all the
// others together: a dominant key is work for one thread, however many there are.
func (m *meter) end(lanes []lane) {
	if m == nil {
		return
	}
	m.account(true)
	m.inCommit = false
	committing.Add(-1)
	m.line.Erase()
	var most, sum time.Duration
	for i := range lanes {
		most, sum = max(most, lanes[i].busy), sum+lanes[i].busy
		lanes[i].busy = 0
	}
	if len(lanes) > 1 {
		m.totals.Ordered += max(0, most-(sum-most))
	}
}

// discount takes back some ordered time, in which the script's goroutine did a worker's job.
func (m *meter) discount(d time.Duration) {
	if m != nil && d > 0 {
		m.account(true)
		m.totals.Ordered, m.alone = m.totals.Ordered-d, m.alone-d
	}
}

// outlast books as ordered the time by which one thread's work beside this commit outlasts the commit's own.
func (m *meter) outlast(d time.Duration) {
	if m != nil {
		m.account(true)
		m.totals.Ordered += max(0, d-m.alone)
	}
}

// aside and back enclose time in which the script's goroutine is just another
// worker. Given the engine, aside may draw the progress line.
func (m *meter) aside(e *engine) {
	if m == nil {
		return
	}
	m.account(true)
	if e != nil && m.line != nil {
		m.draw(e)
	}
}

func (m *meter) back() {
	if m != nil {
		m.account(false)
	}
}

func (m *meter) draw(e *engine) {
	elapsed, done := time.Duration(m.history.elapsed.Load()), m.history.done.Load()
	// Between light chunks of a commit that prints, the line would only flicker.
	flickers := e.ordered != nil && !e.loop.Silent && e.pace.rowTime < 50e6
	// A trickle of text may be someone typing at this very terminal.
	trickle := e.unit == source.Bytes && e.unclaimed < 0 && done < 1<<20
	if flickers || trickle || !m.line.Due(elapsed) {
		return
	}
	p := stats.Progress{Stage: m.name, Done: done, Left: e.feed.Extent().Remaining, Elapsed: elapsed}
	if e.unit != source.Bytes {
		p.Unit = "rows"
	}
	m.line.Draw(p)
}

func (m *meter) hide() {
	if m != nil {
		m.line.Erase()
	}
}

// count books committed rows. It saves now and then, in case of a signal.
func (m *meter) count(rows int, units float64, unit source.Unit, rank int) {
	if m == nil {
		return
	}
	if rank > 0 {
		away := stats.Away{Rows: int64(rows)}
		if unit == source.Bytes {
			away.Bytes = int64(units + 0.5)
		}
		m.book(rank, away)
	}
	m.totals.Rows += int64(rows)
	m.history.done.Add(int64(units + 0.5))
	if unit == source.Bytes {
		m.totals.Bytes += int64(units + 0.5)
	}
	if m.account(true); m.mark-m.saved > saveInterval {
		m.save()
	}
}

// book adds to another rank's figures. It may be called from any goroutine.
func (m *meter) book(rank int, more stats.Away) {
	if m != nil && m.file != nil {
		m.file.AddAway(rank, m.name, more)
	}
}

func (m *meter) decline() {
	if m != nil {
		m.totals.Declined++
	}
}
