package tasks

import (
	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// Costs are in nanoseconds. An estimate takes loops over data to be short, so its bar is the lower.
const (
	leastEstimate = 1500
	leastMeasured = 50_000
)

// A Profile holds the mean time, in nanoseconds, of each stage and task in an earlier run.
type Profile map[string]float64

// nameOf returns the name under which a unit's time is recorded.
func (f *finder) nameOf(u *unit) string {
	return "task " + f.Script.Fset.Position(u.syntax.Pos()).String()
}

// estimate sets the task's cost, and reports whether it is worth starting early.
func (b *block) estimate(t *task) bool {
	if t.cost, t.measured = b.Profile[t.name]; t.measured {
		return t.cost >= leastMeasured
	}
	w := b.workOf(t.stmts, true)
	t.cost = w.cost
	return b.costly(w)
}

// work is an estimate of how long some statements take.
type work struct {
	cost  float64
	reach reach
}

// A reach says how far the real time may exceed an estimate. It is also one more than the number of loops in which the
// statements can stand and still be taken for costly: deep in loops, small amounts of work are the rule.
type reach int

const (
	stated reach = iota
	sized        // it grows with the size of some data
	open         // it depends on values, and may be anything
)

func reachOf(code analysis.Code, s *ir.Stmt) reach {
	if !s.IsLoop() {
		return stated
	}
	if _, known := analysis.Turns(code.Flow, s); known {
		return stated
	}
	if code.OwnBound(s).Sure() {
		return sized
	}
	return open
}

func (w *work) add(more work, times float64) {
	w.cost, w.reach = w.cost+more.cost*times, max(w.reach, more.reach)
}

// costly reports whether w may be long enough to run something beside.
func (b *block) costly(w work) bool { return w.cost >= leastEstimate || int(w.reach) > b.loops }

// workOf estimates one run of statements of the block, either in all or leaving out its stages.
func (b *block) workOf(stmts []*ir.Stmt, serial bool) work {
	var w work
	for s := range ir.All(stmts) {
		w.add(b.workAt(pointsto.Site{Frame: b.frames[0], Stmt: s}, serial), 1/b.In(b.frames[0]).Repeats(stmts[0]))
	}
	return w
}

type workKey struct {
	frame  *pointsto.Frame
	serial bool
}

// workAt estimates what a statement does in one run of its function.
func (f *finder) workAt(site pointsto.Site, serial bool) work {
	code := f.In(site.Frame)
	for s := site.Stmt; s != nil; s = code.Flow.LoopOf(s) {
		if serial && f.staged[s] {
			return work{}
		}
	}
	if len(site.Callees()) == 0 || len(site.Library()) > 0 {
		return work{code.Cost(site.Stmt), reachOf(code, site.Stmt)}
	}
	var w work
	for _, frame := range site.Callees() {
		key := workKey{frame, serial}
		if _, known := f.works[key]; !known {
			f.works[key] = work{leastEstimate, open} // what a recursive call sees
			var sum work
			for s := range ir.All(frame.Func.Body) {
				sum.add(f.workAt(pointsto.Site{Frame: frame, Stmt: s}, serial), 1)
			}
			f.works[key] = sum
		}
		w.add(f.works[key], code.Repeats(site.Stmt))
	}
	return w
}
