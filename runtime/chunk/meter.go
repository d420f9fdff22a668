package chunk

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

// A meter reports on one split, as a stage does on its loop.
type meter struct {
	name  string
	began time.Duration

	mu     sync.Mutex
	line   *stats.Line // may be nil
	length int64       // rows in all, or -1
	totals stats.Totals
}

// newMeter names the split after the line that called this package, which is the script's loop.
func newMeter() *meter {
	_, own, _, _ := runtime.Caller(0)
	_, file, line, _ := runtime.Caller(2)
	for depth := 3; filepath.Dir(file) == filepath.Dir(own) && !strings.HasSuffix(file, "_test.go"); depth++ {
		_, file, line, _ = runtime.Caller(depth)
	}
	return &meter{name: fmt.Sprintf("%s:%d", filepath.Base(file), line), began: stats.Now(), totals: stats.Totals{Runs: 1}}
}

// show turns on the progress line, for so many rows or -1. A source that is read whole draws its own.
func (m *meter) show(length int) {
	if terminal := stats.Terminal(); terminal != nil && settings.Get().Progress {
		m.line, m.length = stats.NewLine(terminal), int64(length)
	}
}

// add books rows, and time in which only one thread could work.
func (m *meter) add(rows int, ordered time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.totals.Rows += int64(rows)
	m.totals.Ordered += ordered
	if elapsed := stats.Now() - m.began; m.line != nil && m.line.Due(elapsed) {
		m.line.Draw(stats.Progress{Stage: m.name, Unit: "rows", Done: m.totals.Rows, Left: m.length - m.totals.Rows, Elapsed: elapsed})
	}
}

// hide ends the progress line.
func (m *meter) hide() {
	m.line.Erase()
	m.line = nil
}

func (m *meter) end() {
	m.hide()
	if file := stats.Report.Load(); file != nil {
		m.totals.Wall = stats.Now() - m.began
		file.Add(m.name, m.totals, false)
		_ = file.Save() // Losing the file is no reason to change what the script does.
	}
}
