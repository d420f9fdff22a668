package stats

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// Workers holds the number of workers of each rank after the first. It is set
// before the script starts.
var Workers []int

var sent sync.Map // from a rank to the bytes that it has sent

// NoteSent records how many bytes a rank has sent in all, as far as this one has heard.
func NoteSent(rank, total int) {
	if Report.Load() != nil {
		sent.Store(rank, total)
	}
}

func appendSent(b []byte, rank int) []byte {
	if total, ok := sent.Load(rank); ok {
		return fmt.Appendf(b, `,"sent":%d`, total)
	}
	return b
}

// Away are the figures kept for a stage on a rank other than 0.
type Away struct {
	Runs, Rows, Bytes int64
	Sent, Received    int64 // bytes of messages, as that rank sees them
	Busy              time.Duration
}

type awayKey struct {
	rank  int
	stage string
}

// AddAway adds to another rank's figures. The stage's totals include its rows and bytes.
func (f *File) AddAway(rank int, stage string, more Away) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.away == nil {
		f.away = map[awayKey]Away{}
	}
	a := f.away[awayKey{rank, stage}]
	f.away[awayKey{rank, stage}] = Away{a.Runs + more.Runs, a.Rows + more.Rows, a.Bytes + more.Bytes,
		a.Sent + more.Sent, a.Received + more.Received, a.Busy + more.Busy}
}

// Keep records why a stage that could travel has stayed on rank 0.
func (f *File) Keep(stage, reason string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.kept == nil {
		f.kept = map[string]string{}
	}
	f.kept[stage] = reason
}

// appendOthers ends the object of each rank, and begins that of the next.
func (f *File) appendOthers(b []byte) []byte {
	b = appendSent(b, 0)
	for i, workers := range Workers {
		b = fmt.Appendf(b, "},\n{\"rank\":%d,\"workers\":%d,\"timeline\":[],\"timeline_dropped\":0,\"stages\":[", i+1, workers)
		absent := func(name string) bool { return f.away[awayKey{i + 1, name}] == Away{} }
		for j, name := range slices.DeleteFunc(slices.Clone(f.names), absent) {
			if j > 0 {
				b = append(b, ',')
			}
			a := f.away[awayKey{i + 1, name}]
			b = appendQuoted(append(b, "\n{\"name\":"...), name)
			b = fmt.Appendf(b, `,"runs":%d,"rows":%d,"declined":0,"bytes":%d,"sent":%d,"received":%d`, a.Runs, a.Rows, a.Bytes, a.Sent, a.Received)
			b = append(appendSeconds(append(b, `,"seconds":`...), a.Busy), `,"ordered_seconds":0}`...)
		}
		b = appendSent(append(b, ']'), i+1)
	}
	return b
}
