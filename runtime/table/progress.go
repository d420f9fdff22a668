package table

import (
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

// A progress reports on one reading, for the committing goroutine.
type progress struct {
	name   string
	whole  bool
	line   *stats.Line // may be nil
	began  time.Duration
	totals stats.Totals
}

// begin starts the clock. Only a reading of all the files gets the progress
// line, since readings of single files run side by side.
func (p *progress) begin(name string, whole bool) {
	p.name, p.whole, p.began, p.totals.Runs = "source "+name, whole, stats.Now(), 1
	if terminal := stats.Terminal(); whole && terminal != nil && settings.Get().Progress {
		p.line = stats.NewLine(terminal)
	}
}

// add books a committed part, and the time that committing it took.
func (p *progress) add(out *outcome, ordered time.Duration) {
	p.totals.Rows += int64(out.rows)
	p.totals.Bytes += int64(out.extent.Bytes)
	p.totals.Ordered += ordered
	if elapsed := stats.Now() - p.began; p.line != nil && p.line.Due(elapsed) {
		p.line.Draw(stats.Progress{Stage: p.name, Done: p.totals.Bytes, Left: -1, Elapsed: elapsed})
	}
}

func (p *progress) end() {
	p.line.Erase()
	if file := stats.Report.Load(); file != nil {
		p.totals.Wall = stats.Now() - p.began
		file.Add(p.name, p.totals, !p.whole)
		_ = file.Save() // Losing the file is no reason to change what the script does.
	}
}
