package partition

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// findProbes notes the look-ups in prepare, and the keys that can be computed cheaply from the row alone, so that the runtime can fetch
// several rows' entries at once. The key is computed without the tests that guard it, since a wrong one, or a panic, does no harm.
func (e *expander) findProbes() {
	flow := ir.NewGraph([]*ir.Stmt{e.stage.Prepare})
	seen := map[[2]*ir.Var]bool{}
	for _, s := range flow.Stmts {
		if s.Op != ir.Lookup {
			continue
		}
		table, _ := s.Args[0].(*ir.Var)
		key, _ := s.Args[1].(*ir.Var)
		if table == nil || key == nil || e.TimeOf(table) != iteration.Fixed || e.TimeOf(key) == iteration.Fixed || seen[[2]*ir.Var{table, key}] {
			continue
		}
		seen[[2]*ir.Var{table, key}] = true
		i := slices.IndexFunc(e.stage.Probes, func(p stage.Probe) bool { return p.Map == table })
		if i < 0 {
			i, e.stage.Probes = len(e.stage.Probes), append(e.stage.Probes, stage.Probe{Map: table})
		}
		k := keySlice{expander: e, flow: flow, copier: ir.NewCopier(), seen: map[*ir.Stmt]bool{}}
		if p := &e.stage.Probes[i]; e.CanName(key.Typ) && k.add(key) {
			p.Keys = append(p.Keys, append(k.stmts, s.Derive(ir.Return, nil, k.copier.Var(key))))
		}
	}
}

// A keySlice is a copy of the statements from which a key comes.
type keySlice struct {
	*expander
	flow   *ir.Graph
	copier *ir.Copier
	seen   map[*ir.Stmt]bool
	stmts  []*ir.Stmt
}

// add copies what computes v, and reports whether all of that is cheap and has no effect.
func (k *keySlice) add(v *ir.Var) bool {
	if k.Outer(v) || k.TimeOf(v) == iteration.Fixed {
		k.copier.Vars[v] = v
		return true
	}
	def := k.flow.Def(v)
	if slices.Contains(k.stage.Cells, v) {
		def = k.flow.Uses[v][slices.IndexFunc(k.flow.Uses[v], func(s *ir.Stmt) bool { return s.IsRow(ir.RowSplit) })]
	}
	if def == nil || k.flow.LoopOf(def) != nil || v.Cell {
		return false
	} else if k.seen[def] {
		return true
	}
	k.seen[def] = true
	if def.Op == ir.Load && def.Place.Kind == ir.Elem {
		if record := k.flow.Def(def.Place.Root); record != nil && record.IsRow(ir.RowRecord) {
			def = def.DeriveRow(ir.RowField, v, def.Place.Index)
		}
	}
	if !isCheap(def) || slices.ContainsFunc(def.Uses(), func(u *ir.Var) bool { return !k.add(u) }) {
		return false
	}
	k.stmts = append(k.stmts, k.copier.List([]*ir.Stmt{def})...)
	return true
}

func isCheap(s *ir.Stmt) bool {
	switch s.Op {
	case ir.Copy, ir.Unary, ir.Binary, ir.Load, ir.Index, ir.Slice:
		return true
	case ir.Convert, ir.Literal:
		return !ir.IsReference(s.Dst[0].Typ) && !types.IsInterface(s.Dst[0].Typ)
	case ir.Call:
		ref, ok := s.Callee.(*ir.FuncRef)
		if ok {
			_, ok = library.Faster(ref)
		}
		// Those that take only strings and numbers can change nothing.
		return ok && !slices.ContainsFunc(s.Args, func(arg ir.Value) bool { return ir.Holds(arg.Type(), ir.IsReference) })
	}
	return s.IsBuiltin("len") || s.IsRow(ir.RowText, ir.RowField, ir.RowCount, ir.RowSplit, ir.RowCell, ir.RowValue, ir.RowOrdinal)
}
