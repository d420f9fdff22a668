package normalise

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// visible reports whether the name of object means it where the iteration is cut open.
func (b *builder) visible(object types.Object) bool { return b.Finds(object, b.Pos) }

// findInputs sorts out the variables that the iteration shares with the rest of its function.
func (b *builder) findInputs() *iteration.Refusal {
	loop := b.Loop.Stmt.Node
	originals := slices.DeleteFunc(slices.Collect(maps.Keys(b.copier.Vars)), func(v *ir.Var) bool {
		return v.Object == nil || v.Object == b.Source.Counter
	})
	slices.SortFunc(originals, func(v, w *ir.Var) int { return cmp.Compare(v.Object.Pos(), w.Object.Pos()) })
	b.Graph = ir.NewGraph(b.Body)
	for _, original := range originals {
		v, object := b.copier.Vars[original], original.Object
		inside := loop.Pos() <= object.Pos() && object.Pos() < loop.End()
		switch {
		case inside && !b.visible(object):
			if b.Graph.LiveAt(b.Graph.Entry, v) {
				return iteration.Refuse(object.Pos(), "%s is hidden where the loop takes a row", v.Name)
			}
		case !b.visible(object):
			return iteration.Refuse(object.Pos(), "%s is hidden where the loop takes a row", v.Name)
		case v.Cell && len(b.Graph.Defs[v]) > 0:
			return iteration.Refuse(object.Pos(), "%s is declared anew between two rows, and shared", v.Name)
		case inside && len(b.Graph.Defs[v]) > 0 && b.capturedEarly(object):
			return iteration.Refuse(object.Pos(), "%s is declared anew in each turn, and captured before the turn takes its row", v.Name)
		default:
			b.Inputs[v] = &iteration.Input{Object: object, From: b.refsOnEntry(original)}
			if len(b.Graph.Defs[v]) > 0 && !b.Graph.LiveAt(b.Graph.Entry, v) {
				b.privatise(original, v)
			}
		}
	}
	b.unifyItems()
	b.Tidy()
	return nil
}

// capturedEarly reports whether a function literal that stands before the cut captures a variable.
// It would see the values that the commit gives that variable for later rows.
func (b *builder) capturedEarly(object *types.Var) bool {
	return ir.Any(b.Body, func(s *ir.Stmt) bool {
		return s.Op == ir.Closure && s.Pos < b.Pos && slices.ContainsFunc(s.Func.Free, func(v *ir.Var) bool { return v.Object == object })
	})
}

// cutAt returns the statement of the script's own loop with which the iteration starts.
func (b *builder) cutAt() *ir.Stmt {
	g := b.Program.Graph(b.Loop.Func)
	_, isRange := b.Source.At.(*ast.BlockStmt)
	return g.Stmts[slices.IndexFunc(g.Stmts, func(s *ir.Stmt) bool {
		return g.Inside(s, b.Loop.Stmt) && (isRange && b.Source.Kind != iteration.Reader || s != b.Loop.Stmt && within(s, b.Source.At))
	})]
}

// privatise gives each turn its own copy of a scratch variable, one that every turn sets before it reads it.
// The variable itself is still set if anything else may read it.
func (b *builder) privatise(original, v *ir.Var) {
	g := b.Program.Graph(b.Loop.Func)
	always := g.LiveAt(b.cutAt(), original)
	atExit := b.liveOnceLeft(original)
	private := &ir.Var{Name: v.Name, Typ: v.Typ}
	b.Body = ir.Rewrite(b.Body, func(s *ir.Stmt) []*ir.Stmt {
		defines := slices.Contains(s.Defs(), v)
		s.Substitute(v, private)
		if i := slices.Index(s.Dst, v); i >= 0 {
			s.Dst[i] = private
		}
		if !defines || !always && !atExit {
			return []*ir.Stmt{s}
		}
		keep := s.Derive(ir.Copy, v, private)
		b.kept[keep] = !always
		return []*ir.Stmt{s, keep}
	})
}

// unifyItems makes the slice that is ranged over one with the variable that names it, if that never changes.
func (b *builder) unifyItems() {
	g := b.Program.Graph(b.Loop.Func)
	if b.Source.Kind != iteration.Elements {
		return
	}
	def := g.Def(b.Loop.Stmt.Args[0])
	if def == nil || def.Op != ir.Copy {
		return
	}
	original, _ := def.Args[0].(*ir.Var)
	if v := b.copier.Vars[original]; b.Inputs[v] != nil && !slices.ContainsFunc(g.Defs[original], func(s *ir.Stmt) bool { return g.Inside(s, b.Loop.Stmt) }) {
		for s := range ir.All(b.Body) {
			s.Substitute(b.Source.Items, v)
		}
	}
}

// liveOnceLeft reports whether one of the script's registers may be read after the loop has been left.
func (b *builder) liveOnceLeft(original *ir.Var) bool {
	g := b.Program.Graph(b.Loop.Func)
	return g.LiveAt(g.After(b.Loop.Stmt), original) || ir.Any(b.Loop.Stmt.Body, func(s *ir.Stmt) bool {
		return (s.Op == ir.Goto || s.Op == ir.Break && !g.Inside(s.Target, b.Loop.Stmt)) && g.LiveAt(s, original)
	})
}

// refsOnEntry returns where the values that a register may have in the loop are held. Points-to gives a register all that
// it is ever assigned, but after `header = slices.Clone(header)` it has only the copy.
func (b *builder) refsOnEntry(v *ir.Var) []pointsto.Ref {
	g := b.Program.Graph(b.Loop.Func)
	for _, last := range g.Defs[v] {
		alone := last.Op == ir.Copy && g.Dominates(last, b.Loop.Stmt) && !slices.ContainsFunc(g.Defs[v], func(def *ir.Stmt) bool {
			return def != last && (g.Inside(def, b.Loop.Stmt) || g.Reaches(def, b.Loop.Stmt, last))
		})
		if alone && len(g.Defs[v]) > 1 {
			return b.refs(last.Args[0])
		}
	}
	return b.refs(v)
}
