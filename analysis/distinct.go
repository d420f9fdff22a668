package analysis

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// KeyLoop returns the range statement that declares v and alone gives it values, with its function, or nils. Over a slice v
// must be the element, and otherwise the key. V is an operand in fn, which may have captured it.
func (f *Facts) KeyLoop(fn *ir.Func, v ir.Value) (*ir.Func, *ir.Stmt) {
	key, _ := v.(*ir.Var)
	if key == nil || key.Object == nil || key.Cell {
		return nil, nil
	}
	flow := f.Graph(fn)
	if i := slices.Index(fn.Free, key); i >= 0 {
		outer := f.Graph(fn.Parent)
		closure := outer.Stmts[slices.IndexFunc(outer.Stmts, func(s *ir.Stmt) bool { return s.Func == fn })]
		return f.KeyLoop(fn.Parent, outer.Def(closure.Args[i]).Args[0])
	}
	var loop *ir.Stmt
	for _, def := range flow.Defs[key] {
		if syntax, ok := def.Source.(*ast.RangeStmt); !ok || def.Op != ir.Copy || key.Object.Pos() < syntax.Pos() {
			return nil, nil
		}
		if around := flow.LoopOf(def); around != nil && around.Node == def.Source {
			if loop != nil || ir.IsSlice(around.Args[0].Type()) == (def.Args[0] == ir.Value(around.Dst[0])) {
				return nil, nil
			}
			loop = around
		}
	}
	return fn, loop
}

// Distinct reports whether a range statement meets no key twice, in the sense of KeyLoop. If that need not be exact, a part
// of a slice of such keys will do, though it could reach into spare capacity, and the loop may reorder the slice.
//
// A slice passes if it comes from the keys of a map, and if nothing writes its elements but what gathers or reorders them.
func (f *Facts) Distinct(loop pointsto.Site, exact bool) bool {
	d := &distinction{f, exact, map[register]bool{}, map[pointsto.Site]bool{}}
	over := loop.Stmt.Args[0]
	if ir.Is(over.Type(), types.IsInteger) {
		return true
	}
	memory := loop.Frame.Pointees(over)
	if !ir.IsSlice(over.Type()) { // A key that is deleted and put back may come twice.
		memory = nil
		for _, l := range f.Points.Reach(loop.Frame.PointsTo(over)) {
			if l.Object.Kind == pointsto.Table {
				memory = append(memory, pointsto.Access{Loc: l})
			}
		}
	}
	return (ir.IsMap(over.Type()) || d.holds(register{loop.Frame, over})) && !slices.ContainsFunc(f.Writers(memory), func(s pointsto.Site) bool {
		ref, _ := s.Stmt.Callee.(*ir.FuncRef)
		keeps := !ir.IsSlice(over.Type()) || d.gathers[s] || ref != nil && library.Permutes(ref.Object)
		return !keeps || exact && (f.During(s, loop) || f.Points.Unordered(s))
	})
}

type distinction struct {
	*Facts
	exact   bool
	seen    map[register]bool
	gathers map[pointsto.Site]bool // the appends of a map's keys
}

// holds reports whether a slice or iterator has different keys, as long as nothing overwrites them.
func (d *distinction) holds(r register) bool {
	v, isVar := r.v.(*ir.Var)
	if !isVar || d.seen[r] {
		return isVar || ir.IsZero(r.v)
	}
	d.seen[r] = true
	def := d.Graph(r.frame.Func).Def(v)
	if def == nil || v.Object != nil {
		return d.variable(r.frame, v)
	}
	ref, _ := def.Callee.(*ir.FuncRef)
	switch {
	case def.Op == ir.Copy, def.Op == ir.Convert && ir.IsSlice(def.Args[0].Type()), def.Op == ir.Slice && !d.exact && ir.IsSlice(def.Args[0].Type()),
		ref != nil && library.Gathers(ref.Object):
		return d.holds(register{r.frame, def.Args[0]})
	case def.Op == ir.Load:
		cell, _ := def.Place.Root.(*ir.Var)
		return cell != nil && cell.Cell && len(def.Place.Path) == 0 && d.holds(register{r.frame, cell})
	case ref != nil && library.MapKeys.Names(ref.Object), MakesEmpty(def):
		return true
	}
	results, ok := returned(pointsto.Site{Frame: r.frame, Stmt: def}, v)
	return ok && !slices.ContainsFunc(results, func(r register) bool { return !d.holds(r) })
}

// MakesEmpty reports whether s makes a slice or map with nothing in it.
func MakesEmpty(s *ir.Stmt) bool {
	if s.IsBuiltin("make") && ir.IsSlice(s.Dst[0].Typ) {
		length, known := ir.IntOf(s.Args[0])
		return known && length == 0
	}
	return s.IsBuiltin("make") || s.Op == ir.Literal && len(s.Args) == 0
}

// variable is holds for a local variable or a parameter. Either it is given only values that hold, or it starts empty and
// one append gathers a map's keys in it.
func (d *distinction) variable(frame *pointsto.Frame, v *ir.Var) bool {
	flow, fn := d.Graph(frame.Func), frame.Func
	filled := slices.Contains(fn.Params, v) || slices.Contains(fn.Free, v)
	if from, ok := passed(register{frame, v}); v.Global || fn.HasGoto || filled && (!ok || v.Cell || !d.holds(from)) {
		return false
	}
	sets := slices.Clone(flow.Defs[v])
	if v.Cell {
		for _, s := range d.Writers(frame.Pointees(v)) {
			if s.Frame != frame || s.Stmt.Op != ir.Store || s.Stmt.Place.Root != ir.Value(v) {
				return false
			}
			sets = append(sets, s.Stmt)
		}
	}
	gathered := 0
	for _, set := range sets {
		if set.Op != ir.Copy && set.Op != ir.New && set.Op != ir.Store {
			return false
		}
		switch def := flow.Def(set.Args[0]); {
		case def != nil && def.IsBuiltin("append") && d.gathersKeys(pointsto.Site{Frame: frame, Stmt: def}, v, sets[0]):
			gathered++
		case !d.holds(register{frame, set.Args[0]}):
			return false
		case !ir.IsZero(set.Args[0]) && (def == nil || def.Op != ir.Slice && !MakesEmpty(def)):
			filled = true
		}
	}
	return gathered == 0 || gathered == 1 && !filled
}

// gathersKeys reports whether s appends to v the key of a loop over a map, in a loop that runs once after the declaration
// of v and does not change that map.
func (d *distinction) gathersKeys(s pointsto.Site, v *ir.Var, declaration *ir.Stmt) bool {
	flow, args := d.Graph(s.Frame.Func), s.Stmt.Args
	load := flow.Def(args[0])
	if len(args) != 2 || s.Stmt.Spread || args[0] != ir.Value(v) && (load == nil || load.Op != ir.Load || load.Place.Root != ir.Value(v)) {
		return false
	}
	_, loop := d.KeyLoop(s.Frame.Func, args[1])
	d.gathers[s] = loop != nil && loop == flow.LoopOf(s.Stmt) && ir.IsMap(loop.Args[0].Type()) && flow.LoopOf(loop) == flow.LoopOf(declaration) &&
		d.Distinct(pointsto.Site{Frame: s.Frame, Stmt: loop}, true)
	return d.gathers[s]
}
