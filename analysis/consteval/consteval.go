// Package consteval finds the values that do not depend on a program's input, by running the program without any.
//
// Whatever depends on input, on an effect or on code that is not run is unknown, and so is whatever may be written
// under unknown control. Floats are always unknown. The answers only explain a plan: no generated code relies on them.
package consteval

import (
	"go/types"
	"maps"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// These limits bound the time and memory that a run takes. Passing one makes values unknown.
const (
	maxSteps   = 400_000
	maxTurns   = 1000 // of one run of a loop
	maxLength  = 4096 // of a string, array or slice
	maxDepth   = 64   // of calls
	maxEntries = 64   // to one loop
)

// An Int is an integer that may be known.
type Int struct {
	Value int
	Known bool
}

// A Loop is a loop of the program, with a copy of the statements in it that give the same result in every turn.
type Loop struct {
	Stmt   *ir.Stmt
	Frames []*pointsto.Frame
	Fixed  []*ir.Stmt
	Inputs map[*ir.Var]*types.Var // the script's variable that each of the copy's inputs stands for
	Items  *ir.Var                // the input that is what the loop ranges over, or nil
}

// An Evaluator runs one program, once, when it is first asked something that needs that.
type Evaluator struct {
	program *analysis.Facts
	machine *machine
}

// New returns the evaluator for p.
func New(p *analysis.Facts) *Evaluator { return &Evaluator{program: p} }

// Ints returns the values that fixed operands of c have on every entry to its loop.
func (e *Evaluator) Ints(c Loop, values []ir.Value) []Int {
	out := make([]Int, len(values))
	for i, v := range values {
		n, ok := ir.IntOf(v)
		out[i] = Int{int(n), ok}
	}
	if !slices.Contains(out, Int{}) {
		return out
	}
	if e.machine == nil {
		e.machine = run(e.program)
	}
	m := e.machine
	entries := m.entries[c.Stmt]
	if len(entries) > maxEntries || slices.ContainsFunc(c.Frames, m.unseen) {
		return out
	}
	for n, entry := range entries {
		a := entry.replay(c)
		for i, v := range values {
			var got Int
			if got.Value, got.Known = intOf(a.get(v)); n > 0 && got != out[i] {
				got = Int{}
			}
			out[i] = got
		}
	}
	return out
}

// A machine is a finished or continuing run of a program.
type machine struct {
	*analysis.Facts
	steps, clock int
	globals      map[*ir.Var]*object
	abstract     []*pointsto.Object
	objects      map[*pointsto.Object][]*object
	footprints   map[pointsto.Site]*footprint
	skipped      map[*pointsto.Frame]bool // it may have been entered without being run
	entries      map[*ir.Stmt][]*activation
}

func run(p *analysis.Facts) *machine {
	m := &machine{
		Facts: p, globals: map[*ir.Var]*object{}, objects: map[*pointsto.Object][]*object{},
		footprints: map[pointsto.Site]*footprint{}, skipped: map[*pointsto.Frame]bool{}, entries: map[*ir.Stmt][]*activation{},
	}
	a := m.activate(p.Points.Root, 0)
	a.declareGlobals()
	a.list(a.frame.Func.Body)
	return m
}

func (m *machine) unseen(f *pointsto.Frame) bool {
	return m.skipped[f] || f != m.Points.Root && f.Caller.Under(m.Points.Root) == nil
}

// enter notes how things stand on entry to a loop.
func (a *activation) enter(loop *ir.Stmt) {
	if len(a.entries[loop]) <= maxEntries {
		entry := *a
		entry.registers, entry.past = maps.Clone(a.registers), &past{time: a.clock, writes: a.footprint(loop).writes}
		for _, v := range a.footprint(loop).registers {
			delete(entry.registers, v)
		}
		a.entries[loop] = append(a.entries[loop], &entry)
	}
}

// replay runs the fixed statements of c as things stood on an entry to its loop.
func (a *activation) replay(c Loop) *activation {
	b := *a
	b.registers = map[*ir.Var]value{}
	for v, object := range c.Inputs {
		for original, x := range a.registers {
			if object != nil && original.Object == object {
				b.registers[v] = x
			}
		}
	}
	if c.Items != nil {
		b.registers[c.Items] = a.get(c.Stmt.Args[0])
	}
	for _, s := range c.Fixed {
		b.set(s.Dst, b.compute(s))
	}
	return &b
}
