// Package naming takes the stages that are to be written, and gives the reason for each that would need a name which
// it cannot have. A stage's methods stand at the top level of the loop's package, and the rest in the loop:
//
//	var len = 3                  hides the builtin from all of it
//	for ... { nil := 0; ... }    hides one from the code in the loop
//	s := shapes.Private()        has a type that no entry can hold
//	func f() { type row ... }    must move to the top level, which may have a row already
//
// Whether a statement spells a type depends on how its temporaries are folded, so the statements are printed to find out.
package naming

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/makeparallel/makeparallel/codegen/goprint"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A Checker judges the stages of one program.
type Checker struct {
	hoisted []types.Object // the local types that earlier stages need at the top level
}

// Stage returns why a stage cannot be written beside those that have passed so far, or nil.
func (k *Checker) Stage(st *stage.Stage) *iteration.Refusal {
	n := &needs{Stage: st, hoisted: slices.Clone(k.hoisted), shared: st.Shared()}
	return iteration.Guard(func() *iteration.Refusal {
		n.inLoop()
		n.inMethods()
		k.hoisted = n.hoisted
		return nil
	})
}

// needs goes through the names of one stage. At the first that will not do, it panics with the refusal.
type needs struct {
	*stage.Stage
	hoisted []types.Object
	shared  map[*ir.Var]bool
}

// inLoop goes through what is written in the script's loop.
func (n *needs) inLoop() {
	c := n.Iteration
	w := n.writer(c.Pos)
	predeclared(w, "nil")
	if loop, ok := c.Loop.Stmt.Node.(*ast.ForStmt); ok && c.Source.At == ast.Node(loop.Post) { // A flag marks the first turn.
		predeclared(w, "true", "false")
	}
	if c.Loop.Stmt.Op == ir.Range && c.Source.Kind != iteration.Integers {
		predeclared(w, "len")
	}
	if c.Cancels != nil {
		predeclared(w, "bool")
	}
	for _, test := range slices.Concat(c.Settled, c.Cancels) {
		if _, ok := w.Expr(c.Anonymous(test)); !ok {
			panic(iteration.Refuse(test.Stmts[0].Pos, "the test for its first rows cannot be written as one expression"))
		}
	}
	for _, p := range n.Pieces {
		if p.Kind == stage.Ordered {
			w.Stmts([]*ir.Stmt{p.Commit})
		}
		if p.Joined != nil {
			w.Type(p.Line.Type())
			predeclared(w, strconv.FormatBool(p.Breaks))
		}
	}
}

// inMethods goes through the stage's own declarations.
func (n *needs) inMethods() {
	c := n.Iteration
	w := n.writer(token.NoPos)
	predeclared(w, "nil", "true", "false", "bool", "int", "uint64", "byte", "string")
	// These are fields, whether or not any statement uses them.
	fields := slices.Concat(c.NonNil, c.Source.Stmt.Uses(), []*ir.Var{c.Source.Cursor})
	for _, pair := range c.Disjoint {
		fields = append(fields, pair.A, pair.B)
	}
	records, lists := slices.Clone(n.Arenas), [][]*ir.Stmt{n.Open, n.Weigh, {n.Prepare}}
	for _, p := range n.Pieces {
		records = append(records, p.Entry, p.Slot)
		if p.Kind != stage.Ordered && p.Commit != nil {
			lists = append(lists, []*ir.Stmt{p.Commit})
		}
		if p.Key != nil {
			w.Type(p.Key.Type())
		}
		for _, t := range p.Tables {
			if fields = append(fields, t.Map); t.Deletes {
				predeclared(w, "delete")
			}
			if p.Outgrows {
				predeclared(w, "new")
			}
		}
		for _, r := range p.Reductions {
			if w.Type(r.Target.Typ); r.Operation != stage.Tally {
				w.Place(r.Target)
			}
			if r.Operation == stage.Extreme && r.Func == nil {
				predeclared(w, r.Name)
			}
		}
		if p.Kind == stage.Sieved || slices.ContainsFunc(p.Reductions, func(r *stage.Reduction) bool { return r.Operation != stage.Arithmetic && r.Operation != stage.Extreme }) {
			predeclared(w, "append", "len")
		}
	}
	for _, v := range fields {
		if v != nil {
			w.Type(v.Typ)
		}
	}
	for _, t := range records {
		if t != nil {
			w.Type(t.Underlying())
		}
	}
	if c.Source.Archive != nil {
		w.Type(c.Source.Archive)
	}
	for _, list := range lists {
		n.writer(token.NoPos).Stmts(list)
	}
	for _, h := range n.Helpers {
		if n.writer(token.NoPos).Func(h.Copy, nil); h.Recursive {
			predeclared(w, "panic")
		}
	}
}

func predeclared(w *goprint.Writer, names ...string) {
	for _, name := range names {
		w.Universe(name)
	}
}

// need makes sure that an object can be named at pos, or with no pos at the top level.
func (n *needs) need(object types.Object, pos token.Pos) {
	c, name := n.Iteration, object.Name()
	imported, local := object.Pkg() != nil && object.Pkg() != c.Loop.Func.Package, c.IsLocalType(object)
	switch {
	case c.CanRefer(object, pos), !imported && object.Parent() == nil: // That is one of the stage's own types.
		return
	case imported:
		panic(iteration.Refuse(c.Loop.Stmt.Node.Pos(), "its parallel form needs %s.%s, which cannot be named here", object.Pkg().Name(), name))
	case local && !slices.Contains(n.hoisted, object):
		if !c.CanHoist(object) || slices.ContainsFunc(n.hoisted, func(other types.Object) bool { return other.Pkg() == object.Pkg() && other.Name() == name }) {
			panic(iteration.Refuse(object.Pos(), "the type %s cannot be moved out of its function", name))
		}
		n.hoisted = append(n.hoisted, object)
		n.writer(token.NoPos).Type(goprint.Meaning(object))
	}
	if found := c.Lookup(name, pos); found != nil {
		panic(iteration.Refuse(found.Pos(), "this %s hides another that the parallel form needs", name))
	}
}
