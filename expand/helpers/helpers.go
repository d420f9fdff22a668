// Package helpers copies a helper to the place that calls it, where that lets a loop or a sort of the helper become parallel.
//
// A loop that calls a callback, yields to a range statement or has type parameters hides its work on a row from the
// loop phase. Small steps, each of which keeps the program's meaning, bring the loop and that work into one scope:
//
//	for x := range rows(r) { body }    rows(r)(func(x T) bool { body; return true })     see invert
//	each(path, f)                      func(path string, visit F) { ... }(path, f)       see unfold
//	func(visit F) { ... }(func...)     func() { visit := func...; ... }()                see sink
//	func() F { return g }()(f)         func() { g(f) }()                                 see push
//	filepath.WalkDir(root, f)          func(root string, visit F) error { ... }(root, f)  see define
//
// The helper's body stays a function of its own, so its arguments, returns, defers and recovers act as before.
// A step that does not apply leaves a correct program whose loop stays serial, and that attempt is dropped.
package helpers

import (
	"go/ast"
	"go/token"
	"path"
	"slices"

	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A Verdict is what the loop phase would make of a program.
type Verdict struct {
	Facts *iteration.Program
	Modes map[*iteration.Loop]plan.Mode // a loop that is missing is serial
}

// A Judge gives its verdict on a program.
type Judge func(*script.Program) (Verdict, error)

// Rewrite returns the program of the first verdict with the copies that pay, and a note on each.
// The result is that program itself, or else the last that judge was given.
func Rewrite(before Verdict, judge Judge) (*script.Program, []plan.Note) {
	p := before.Facts.Script
	for jobs := findJobs(before); ; {
		trial := applyAll(p, jobs)
		if trial == p {
			return p, nil
		}
		after, err := judge(trial)
		if err != nil {
			return p, nil // The script itself was accepted, so it can do without the copies.
		}
		tried := len(jobs)
		if jobs = slices.DeleteFunc(jobs, func(j *job) bool { return !j.pays(after) }); len(jobs) == tried {
			return trial, notesOn(jobs)
		}
	}
}

func notesOn(jobs []*job) []plan.Note {
	var notes []plan.Note
	for _, j := range jobs {
		if !slices.Contains(notes, j.note) {
			notes = append(notes, j.note)
		}
	}
	return notes
}

func applyAll(p *script.Program, jobs []*job) *script.Program {
	if next := applySome(p, jobs); next != p {
		return prune(next, jobs)
	}
	return p
}

// applySome leaves out the jobs whose results do not compile, which it finds by halving.
func applySome(p *script.Program, jobs []*job) *script.Program {
	if len(jobs) == 0 {
		return p
	} else if next := applyTogether(p, jobs); next != nil {
		return next
	} else if len(jobs) == 1 {
		return p
	}
	return applySome(applySome(p, jobs[:len(jobs)/2]), jobs[len(jobs)/2:])
}

// A mark is a position in the script as the user wrote it. All copies of a node have the same.
type mark struct {
	file         string
	line, column int
}

// markOf returns the mark of a call's opening parenthesis, or of the start of any other node.
func markOf(p *script.Program, n ast.Node) mark {
	pos := n.Pos()
	if call, ok := n.(*ast.CallExpr); ok {
		pos = call.Lparen
	}
	at := p.Fset.Position(pos)
	return mark{path.Base(at.Filename), at.Line, at.Column}
}

// rank orders the modes from worst to best.
func rank(mode plan.Mode) int {
	switch mode {
	case "", plan.Serial:
		return 0
	case plan.Ordered:
		return 1
	}
	return 2
}

// pays reports whether a copy of the job's loop, made for its context, is better off than the loop was.
func (j *job) pays(after Verdict) bool {
	p := after.Facts.Script
	if j.sorts {
		return j.findsKeys(after.Facts)
	}
	return slices.ContainsFunc(after.Facts.Loops, func(loop *iteration.Loop) bool {
		got := rank(after.Modes[loop])
		if markOf(p, loop.Stmt.Node) != j.loop || got == 0 || got <= j.rank && (!j.hidden || hidesWork(loop)) {
			return false
		}
		return j.hasCopied(p, loop.Stmt.Node)
	})
}

// hasCopied reports whether n lies in the copy that the job made.
func (j *job) hasCopied(p *script.Program, n ast.Node) bool {
	return slices.ContainsFunc(enclosing(p, n.Pos()), func(n ast.Node) bool {
		_, isCall := n.(*ast.CallExpr)
		return isCall && markOf(p, n) == j.root
	})
}

// enclosing returns the nodes that hold pos, outermost first.
func enclosing(p *script.Program, pos token.Pos) []ast.Node {
	var nodes []ast.Node
	if _, file := p.FileOf(pos); file != nil {
		ast.Inspect(file.Syntax, func(n ast.Node) bool {
			if n == nil || !script.Holds(n, pos) {
				return false
			}
			nodes = append(nodes, n)
			return true
		})
	}
	return nodes
}

// innermost returns the last of the nodes that is a T.
func innermost[T ast.Node](nodes []ast.Node) (found T) {
	for _, n := range nodes {
		if t, ok := n.(T); ok {
			found = t
		}
	}
	return found
}
