package stage

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

// These tests run whole loops on one worker, against a clock that moves only
// when a row says so. Cheaper rows in prepare stand for more cores.

// A shape is a kind of source, as far as the pace can tell.
type shape struct {
	name    string
	unit    source.Unit
	endless bool // its length is unknown
}

var shapes = []shape{
	{"counted", source.Rows, false},
	{"streamed list", source.Rows, true},
	{"groups", source.Weight, false},
	{"file", source.Bytes, false},
	{"pipe", source.Bytes, true},
}

type shapedSource struct {
	*Indexes
	shape
}

func (s shapedSource) Extent() source.Extent {
	extent := s.Indexes.Extent()
	if extent.Unit = s.unit; s.endless {
		extent.Remaining = -1
	}
	return extent
}

type costs func(row int) time.Duration

func each(d time.Duration) costs { return func(int) time.Duration { return d } }

type simulation struct {
	shape
	rows, runs      int
	script, prepare costs
	commit          time.Duration // of a row
	declines        func(row int) bool
	stall           func() time.Duration // time lost whenever the clock is read; may be nil

	now    time.Duration
	staged int // rows
}

// play returns the time that the loop takes, and the time that the script alone would.
func (s *simulation) play(t *testing.T) (took, serial time.Duration) {
	if testing.Short() {
		t.Skip("a simulation has millions of rows, and only one goroutine")
	}
	with(t, func(s *settings.Settings) { s.Workers, s.Memory = 1, 1<<30 })
	loop := Loop{Name: freshName(), Cost: 100}
	historyOf(loop.Name).now = func() time.Duration {
		if s.now += 100; s.stall != nil {
			s.now += s.stall()
		}
		return s.now
	}
	for range max(s.runs, 1) {
		var entries Ordered[struct{}]
		indexes := Range(0, s.rows)
		if s.unit == source.Weight {
			indexes.Weigh(func(int) int { return 9 })
		}
		run := Start(loop, func() Source[Span] { return shapedSource{indexes, s.shape} }, func(rows *Span, out *Batch) {
			entries := entries.In(out)
			for s.now += time.Microsecond; rows.Next(); entries.Add(rows.Row()) {
				if s.now += s.prepare(rows.Index()); s.declines != nil && s.declines(rows.Index()) {
					out.Decline()
				}
			}
		}, &entries)
		for at := 0; ; at++ {
			if run.Ready() {
				indexes.Seek(at)
				for entries.Next() != nil {
					s.now += s.commit
					s.staged++
				}
				at = indexes.At()
			}
			if at >= s.rows {
				break
			}
			s.now += s.script(at)
		}
		for at := range s.rows {
			serial += s.script(at)
		}
	}
	return s.now, serial
}

func (s *simulation) share() float64 { return float64(s.staged) / float64(s.rows*max(s.runs, 1)) }

// forEachShape runs test on every kind of source, with light, middling and heavy rows.
func forEachShape(t *testing.T, test func(t *testing.T, s *simulation, row time.Duration)) {
	for _, shape := range shapes {
		for _, load := range []struct {
			rows int
			row  time.Duration
		}{{1_000_000, 160}, {100_000, 20 * time.Microsecond}, {10_000, 50 * time.Millisecond}} {
			t.Run(shape.name+"/"+load.row.String(), func(t *testing.T) {
				test(t, &simulation{shape: shape, rows: load.rows}, load.row)
			})
		}
	}
}

func neverCosts(t *testing.T, s *simulation) {
	t.Helper()
	if took, serial := s.play(t); took > serial+serial/10+5*time.Millisecond {
		t.Errorf("%v, against the script's %v; %.1f%% of the rows were in the stage", took, serial, 100*s.share())
	}
}

func TestAWinningStagePaysLittleForItsTrial(t *testing.T) {
	forEachShape(t, func(t *testing.T, s *simulation, row time.Duration) {
		s.script, s.prepare = each(row), each(row/4)
		if took, serial := s.play(t); took > serial/4+serial/4/50 {
			t.Errorf("%v, against %v without a trial", took, serial/4)
		}
	})
}

func TestALosingStageYields(t *testing.T) {
	for name, lose := range map[string]func(s *simulation, row time.Duration){
		"slow prepare":  func(s *simulation, row time.Duration) { s.prepare = each(3 * row) },
		"slightly slow": func(s *simulation, row time.Duration) { s.prepare = each(row + row/4) },
		"slow commit":   func(s *simulation, row time.Duration) { s.prepare, s.commit = each(row/2), row },
		"all are declined": func(s *simulation, row time.Duration) {
			s.prepare, s.declines = each(row/2), func(int) bool { return true }
		},
	} {
		t.Run(name, func(t *testing.T) {
			forEachShape(t, func(t *testing.T, s *simulation, row time.Duration) {
				s.script = each(row)
				lose(s, row)
				neverCosts(t, s)
			})
		})
	}
}

func TestShortRunsAddUp(t *testing.T) {
	for _, shape := range shapes {
		s := &simulation{shape: shape, rows: 500, runs: 1000, script: each(400), prepare: each(800)}
		neverCosts(t, s)
		s = &simulation{shape: shape, rows: 500, runs: 1000, script: each(800), prepare: each(400)}
		if s.play(t); s.share() < 0.95 {
			t.Errorf("%s: %.1f%% of the rows were in a stage that wins", shape.name, 100*s.share())
		}
	}
}

// The script has a cache, which is soon full; prepare computes every row.
func TestAScriptThatSpeedsUpIsNoticed(t *testing.T) {
	for _, shape := range shapes {
		s := &simulation{shape: shape, rows: 1_000_000, prepare: each(5 * time.Microsecond), script: func(row int) time.Duration {
			if row < 1000 {
				return 10 * time.Microsecond
			}
			return 500
		}}
		if s.play(t); s.share() > 0.05 {
			t.Errorf("%s: %.1f%% of the rows were in the stage", shape.name, 100*s.share())
		}
	}
}

func TestAStageComesBack(t *testing.T) {
	forEachShape(t, func(t *testing.T, s *simulation, row time.Duration) {
		s.script, s.prepare = each(row), each(row/4)
		s.declines = func(i int) bool { return i < s.rows/10 }
		if s.play(t); s.share() < 0.6 {
			t.Errorf("%.1f%% of the rows were in the stage, though only the first tenth is bad", 100*s.share())
		}
	})
}

// A probe sees only light rows, while nearly all the time goes to a few heavy ones.
func TestRareHeavyRowsAreNoLoss(t *testing.T) {
	cost := func(scale time.Duration) costs {
		return func(row int) time.Duration {
			if row%10_000 == 9999 {
				return scale * 10 * time.Millisecond
			}
			return scale * 100
		}
	}
	for _, shape := range shapes {
		s := &simulation{shape: shape, rows: 1_000_000, script: cost(2), prepare: cost(1)}
		if s.play(t); s.share() < 0.97 {
			t.Errorf("%s: %.1f%% of the rows were in the stage", shape.name, 100*s.share())
		}
	}
}

// The stage loses its core for up to 20 ms at a time, and for longer than it
// runs in all. The script's rows are never held up, which is the worst case.
func TestABusyMachineDoesNotEndAStage(t *testing.T) {
	for seed := range uint64(4) {
		for _, shape := range shapes {
			random := rand.New(rand.NewPCG(seed, 7))
			s := &simulation{shape: shape, rows: 20_000, runs: 20, script: each(800), prepare: each(200)}
			var last time.Duration
			s.stall = func() (stall time.Duration) {
				if s.staged > 0 && s.now-last > 3*time.Millisecond {
					stall = time.Duration(random.Int64N(int64(20 * time.Millisecond)))
					last = s.now + stall
				}
				return stall
			}
			if s.play(t); s.share() < 0.9 {
				t.Errorf("%s, seed %d: %.1f%% of the rows were in the stage", shape.name, seed, 100*s.share())
			}
		}
	}
}

func TestFewHeavyRowsAreNotProbed(t *testing.T) {
	for _, shape := range shapes {
		if shape.unit != source.Bytes && !shape.endless {
			s := &simulation{shape: shape, rows: 16, script: each(time.Second), prepare: each(time.Second)}
			if s.play(t); s.staged != s.rows {
				t.Errorf("%s: the script ran %d of %d rows", shape.name, s.rows-s.staged, s.rows)
			}
		}
	}
}
