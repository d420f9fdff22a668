// Package stats reports on a running program: to the statistics file, and on a
// progress line.
package stats

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

var epoch = time.Now()

// Now is the time since the program started. Unlike time.Now, it does not read
// time.Local, which the script may be setting.
func Now() time.Duration { return time.Since(epoch) }

// Totals are the figures kept for each stage.
type Totals struct {
	Runs, Rows, Declined, Bytes int64
	Wall, Ordered               time.Duration
	Sampled                     time.Duration // the part of Ordered that has also been put down to lines of the script
}

// A Span is a stretch of one worker's time.
type Span struct {
	Worker     int
	Kind       string // "prepare", "commit" or "task"
	Start, End time.Duration
}

// maxSpans bounds the timeline, at about 10 MB.
const maxSpans = 100_000

// A File is the statistics file. A script can end without warning, so the file
// is whole JSON after every Save. To keep that cheap the timeline comes first
// and only grows, and one write adds to it and replaces the summary.
type File struct {
	mu      sync.Mutex
	file    *os.File
	stable  int64  // bytes on disk that will not change
	size    int64  // bytes on disk
	pending []byte // what follows the stable bytes, less the summary
	spans   int
	names   []string // in order of first use
	totals  map[string]*Totals
	ordered time.Duration
	away    map[awayKey]Away
	kept    map[string]string // by stage, why it stayed on rank 0
	places  []place

	sampler *sampler // may be nil
	sampled atomic.Int64
	closed  atomic.Bool
}

// Report is the program's statistics file, or nil if none is wanted. Package
// stage opens it.
var Report atomic.Pointer[File]

// Create writes an empty report to path.
func Create(path string, workers int) (*File, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file, totals: map[string]*Totals{}}
	f.pending = fmt.Appendf(nil, `{"version":1,"ranks":[{"rank":0,"workers":%d,"timeline":[`, workers)
	if err := f.Save(); err != nil {
		file.Close()
		return nil, err
	}
	return f, nil
}

// Close closes the file without saving. It waits for a save that has begun, which could otherwise write over a later report.
func (f *File) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed.Store(true)
	return f.file.Close()
}

// Add adds to a stage's totals. The ordered time of a nested stage is left out
// of the program's, because it passes within the outer stage's work.
func (f *File) Add(stage string, more Totals, nested bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	t := f.totals[stage]
	if t == nil {
		t = new(Totals)
		f.totals[stage] = t
		f.names = append(f.names, stage)
	}
	t.Runs += more.Runs
	t.Rows += more.Rows
	t.Declined += more.Declined
	t.Bytes += more.Bytes
	t.Wall += more.Wall
	t.Ordered += more.Ordered
	if !nested {
		f.ordered += more.Ordered
		f.spend(place{stage: stage, time: more.Ordered - more.Sampled})
	}
	f.sampler.wake()
}

// Record adds a span to the timeline.
func (f *File) Record(stage string, s Span) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.spans++
	if f.spans > maxSpans {
		return
	}
	b := f.pending
	if f.spans > 1 {
		b = append(b, ',')
	}
	b = strconv.AppendInt(append(b, "\n{\"worker\":"...), int64(s.Worker), 10)
	b = appendQuoted(append(b, `,"stage":`...), stage)
	b = appendQuoted(append(b, `,"kind":`...), s.Kind)
	b = appendSeconds(append(b, `,"start":`...), s.Start)
	b = appendSeconds(append(b, `,"end":`...), s.End)
	f.pending = append(b, '}')
}

// Save brings the file up to date.
func (f *File) Save() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	b := fmt.Appendf(f.pending, "],\n\"timeline_dropped\":%d,\"stages\":", max(0, f.spans-maxSpans))
	b = f.appendOthers(f.appendStages(b, true))
	b = f.appendStages(append(b, "}],\n\"stages\":"...), false)
	b = f.appendPlaces(append(b, ",\n\"one_thread\":"...))
	b = appendSeconds(append(b, ",\n\"seconds\":"...), Now())
	b = appendSeconds(append(b, `,"ordered_seconds":`...), f.ordered)
	b = append(b, '}')
	for f.stable+int64(len(b))+1 < f.size {
		b = append(b, ' ')
	}
	b = append(b, '\n')
	if _, err := f.file.WriteAt(b, f.stable); err != nil {
		return err
	}
	f.size = f.stable + int64(len(b))
	f.stable += int64(len(f.pending))
	f.pending = b[:0]
	return nil
}

// appendStages gives the sums over the ranks, or only what is rank 0's own.
func (f *File) appendStages(b []byte, own bool) []byte {
	b = append(b, '[')
	for i, name := range f.names {
		if i > 0 {
			b = append(b, ',')
		}
		t := *f.totals[name]
		b = appendQuoted(append(b, "\n{\"name\":"...), name)
		for rank := 1; own && rank <= len(Workers); rank++ {
			away := f.away[awayKey{rank, name}]
			t.Rows, t.Bytes = t.Rows-away.Rows, t.Bytes-away.Bytes
		}
		if reason, ok := f.kept[name]; ok {
			b = appendQuoted(append(b, `,"on_rank_0":`...), reason)
		}
		b = fmt.Appendf(b, `,"runs":%d,"rows":%d,"declined":%d,"bytes":%d`, t.Runs, t.Rows, t.Declined, t.Bytes)
		b = appendSeconds(append(b, `,"seconds":`...), t.Wall)
		b = appendSeconds(append(b, `,"ordered_seconds":`...), t.Ordered)
		b = append(b, '}')
	}
	return append(b, ']')
}

func appendSeconds(b []byte, d time.Duration) []byte {
	return strconv.AppendFloat(b, float64(d)/1e9, 'f', -1, 64)
}

// appendQuoted spares every generated program the weight of encoding/json.
func appendQuoted(b []byte, text string) []byte {
	b = append(b, '"')
	for _, c := range []byte(strings.ToValidUTF8(text, "\uFFFD")) {
		if c < ' ' || c == '"' || c == '\\' {
			b = fmt.Appendf(b, `\u%04x`, c)
		} else {
			b = append(b, c)
		}
	}
	return append(b, '"')
}
