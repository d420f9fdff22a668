package normalise

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

var (
	floatType  = types.Typ[types.Float64]
	floatsType = types.NewSlice(floatType)
)

// A sweep is an inner loop that may visit each row of a fixed matrix, and compare it with one point.
type sweep struct {
	*builder
	loop   *ir.Stmt
	index  *ir.Var // picks a row of the matrix
	writes []pointsto.Access
	sum    *ir.Var // the sum for the current row, once found
	term   string  // the runtime's name for what is added

	inner       *ir.Stmt // the loop over coordinates, or nil if they are spelt out
	points      []*ir.Stmt
	rows        []*ir.Stmt        // each loads a coordinate; in the inner loop there is one of each
	pointValues []ir.Value        // of spelt coordinates
	used        map[*ir.Stmt]bool // what the sum is computed by
}

// multiplies reports whether the statements, or what they call, compute something that could be a kernel's term
// inside so many loops.
func (a *analyzer) multiplies(frame *pointsto.Frame, list []*ir.Stmt, loops int) bool {
	return slices.ContainsFunc(list, func(s *ir.Stmt) bool {
		if s.IsLoop() {
			return a.multiplies(frame, s.Body, loops-1)
		}
		if role := library.RoleOf(s); s.Op == ir.Binary && s.Tok == token.MUL || role == library.Absolute || role == library.Power {
			return loops <= 0 && len(s.Dst) == 1 && s.Dst[0].Typ == floatType
		}
		return a.multiplies(frame, s.Body, loops) || a.multiplies(frame, s.Else, loops) ||
			slices.ContainsFunc(pointsto.Site{Frame: frame, Stmt: s}.Callees(), func(f *pointsto.Frame) bool {
				return !f.Recursive && a.multiplies(f, f.Func.Body, loops)
			})
	})
}

// findSum looks in the sweep for a sum over coordinates that the kernel can compute.
func (w *sweep) findSum() bool {
	for s := range ir.All(w.loop.Body) {
		if w.Graph.LoopOf(s) == w.loop && s.Op == ir.Range && w.matchLoop(s) {
			return true
		}
	}
	for _, s := range slices.Backward(w.loop.Body) {
		if s.Op == ir.Binary && s.Tok == token.ADD && s.Dst[0].Typ == floatType && w.matchSpelt(s) {
			return true
		}
	}
	return false
}

func (w *sweep) reset(inner *ir.Stmt) {
	w.inner, w.term, w.points, w.rows, w.pointValues, w.used = inner, "", nil, nil, nil, map[*ir.Stmt]bool{}
}

// matchLoop recognises a loop that does nothing but add a term for each index to a sum that starts at zero.
func (w *sweep) matchLoop(inner *ir.Stmt) bool {
	w.reset(inner)
	if len(inner.Body) == 0 || !countsUp(inner) {
		return false
	}
	assign := inner.Body[len(inner.Body)-1]
	if assign.Op != ir.Copy || assign.Dst[0].Typ != floatType || w.Outer(assign.Dst[0]) {
		return false
	}
	w.sum = assign.Dst[0]
	add, defs := w.Graph.Def(assign.Args[0]), w.Graph.Defs[w.sum]
	if add == nil || add.Op != ir.Binary || add.Tok != token.ADD || len(defs) != 2 || defs[0].Op != ir.Copy || !isNumber(defs[0].Args[0], 0) ||
		w.Graph.LoopOf(defs[0]) != w.loop || !w.Graph.Dominates(defs[0], inner) {
		return false
	}
	side := slices.Index(add.Args, ir.Value(w.sum))
	if side < 0 || !w.matchTerm(add.Args[1-side]) {
		return false
	}
	w.used[add], w.used[assign] = true, true
	w.trace(add)
	return !slices.ContainsFunc(append([]*ir.Stmt{inner}, inner.Body...), func(s *ir.Stmt) bool {
		return s != inner && !w.used[s] || s != assign && slices.ContainsFunc(s.Dst, func(v *ir.Var) bool {
			return w.Outer(v) || slices.ContainsFunc(w.Graph.Uses[v], func(use *ir.Stmt) bool { return !w.Graph.Inside(use, inner) })
		})
	}) && (w.steady(inner.Args[0]) || w.isWidth(inner.Args[0]))
}

// trace marks what s is computed from, within the sweep.
func (w *sweep) trace(s *ir.Stmt) {
	for _, v := range s.Uses() {
		if def := w.Graph.Def(v); def != nil && !def.IsLoop() && !w.used[def] && w.Graph.Inside(def, w.loop) {
			w.used[def] = true
			w.trace(def)
		}
	}
}

// matchSpelt recognises a sum of squares or absolute values with one term for each coordinate, added from the left.
func (w *sweep) matchSpelt(add *ir.Stmt) bool {
	w.reset(nil)
	w.sum = add.Dst[0]
	var terms []ir.Value
	rest := ir.Value(w.sum)
	for def := add; def != nil && def.Op == ir.Binary && def.Tok == token.ADD; def = w.defOf(rest) {
		terms, rest = append(terms, def.Args[1]), def.Args[0]
	}
	if def := w.defOf(rest); !isNumber(rest, 0) && (def == nil || def.Op != ir.Copy || !isNumber(def.Args[0], 0)) {
		terms = append(terms, rest)
	}
	for _, term := range slices.Backward(terms) {
		if before := w.term; !w.matchTerm(term) || before != "" && before != w.term {
			return false
		}
	}
	if w.term == "Square" {
		w.term = "SpeltSquare"
	}
	w.trace(add)
	return w.term != "Product" && w.term != "RoundedProduct"
}

// defOf returns the only definition of a register of the iteration, past any copies from others like it.
func (w *sweep) defOf(value ir.Value) *ir.Stmt {
	v, _ := value.(*ir.Var)
	if v == nil || w.Outer(v) {
		return nil
	}
	def := w.Graph.Def(v)
	if def != nil && def.Op == ir.Copy && w.defOf(def.Args[0]) != nil {
		return w.defOf(def.Args[0])
	}
	return def
}

func isNumber(v ir.Value, n int64) bool {
	c, ok := v.(*ir.Const)
	return ok && (c.Val == nil && n == 0 || c.Val != nil && constant.Compare(c.Val, token.EQL, constant.MakeInt64(n)))
}

func (w *sweep) matchTerm(v ir.Value) bool {
	def, prefix := w.defOf(v), ""
	if def != nil && def.Op == ir.Convert && def.Args[0].Type() == floatType {
		def, prefix = w.defOf(def.Args[0]), "Rounded"
	}
	switch {
	case def == nil:
		return false
	case library.RoleOf(def) == library.Absolute:
		w.term = "Absolute"
	case library.RoleOf(def) == library.Power && isNumber(def.Args[1], 2):
		w.term = "Power"
	case def.Op != ir.Binary || def.Tok != token.MUL:
		return false
	case w.same(def.Args[0], def.Args[1]):
		w.term = prefix + "Square"
	default:
		w.term = prefix + "Product"
		return w.matchPair(def.Args)
	}
	difference := w.defOf(def.Args[0])
	return difference != nil && difference.Op == ir.Binary && difference.Tok == token.SUB && w.matchPair(difference.Args)
}

// matchPair recognises a coordinate of the point and one of the row, in either order.
func (w *sweep) matchPair(pair []ir.Value) bool {
	for side, point := range pair {
		row := w.defOf(pair[1-side])
		if row == nil || point.Type() != floatType || row.Op != ir.Load {
			continue
		}
		if w.inner == nil && w.steady(point) && w.ofRow(row.Dst[0]) && !w.steady(row.Dst[0]) {
			w.pointValues, w.rows = append(w.pointValues, point), append(w.rows, row)
			return true
		}
		if load := w.defOf(point); w.inner != nil && w.runsAlong(load, w.steady) && w.runsAlong(row, w.ofRow) && !w.runsAlong(row, w.steady) &&
			!w.Points.Overlaps(w.Effects(load).Reads, w.writes) {
			w.points, w.rows = []*ir.Stmt{load}, []*ir.Stmt{row}
			return true
		}
	}
	return false
}

// runsAlong reports whether s loads consecutive elements as the inner loop turns, from a place whose other operands are ok.
func (w *sweep) runsAlong(s *ir.Stmt, ok func(ir.Value) bool) bool {
	if s == nil || s.Op != ir.Load || !w.Graph.Inside(s, w.inner) || s.Place.Kind != ir.Elem && len(s.Place.Path) == 0 {
		return false
	}
	index := s.Place.Index
	if n := len(s.Place.Path); n > 0 {
		index = s.Place.Path[n-1].Index
	}
	operands := s.Operands()
	if index == nil || slices.ContainsFunc(operands[:len(operands)-1], func(v *ir.Value) bool { return !ok(*v) }) {
		return false
	}
	offset := w.offsetOf(index)
	return index == ir.Value(w.inner.Dst[0]) || offset != nil && len(s.Place.Path) == 0 && ok(offset) && w.isFixed(w.inner.Args[0])
}

// offsetOf returns what is added to the inner loop's index to give v, or nil.
func (w *sweep) offsetOf(v ir.Value) ir.Value {
	if def := w.defOf(v); def != nil && def.Op == ir.Binary && def.Tok == token.ADD {
		if side := slices.Index(def.Args, ir.Value(w.inner.Dst[0])); side >= 0 {
			return def.Args[1-side]
		}
	}
	return nil
}

// isWidth reports whether v is the row that the inner loop runs along, or its length.
func (w *sweep) isWidth(v ir.Value) bool {
	if def := w.defOf(v); def != nil && def.IsBuiltin("len") {
		v = def.Args[0]
	}
	place := w.rows[0].Place
	return w.inner != nil && len(place.Path) == 0 && place.Index == ir.Value(w.inner.Dst[0]) && w.same(v, place.Root)
}

// repeats reports whether s gives the same result whenever its operands and the memory that it reads are the same.
func repeats(s *ir.Stmt) bool {
	switch s.Op {
	case ir.Copy, ir.Load, ir.Slice, ir.Addr:
		return true
	case ir.Binary, ir.Unary, ir.Convert:
		return ir.Is(s.Dst[0].Typ, types.IsInteger|types.IsBoolean) && ir.Is(s.Args[0].Type(), types.IsInteger|types.IsBoolean)
	}
	return s.IsBuiltin("len") && (ir.IsSlice(s.Args[0].Type()) || ir.IsString(s.Args[0].Type())) || s.IsBuiltin("min", "max") && s.Dst[0].Typ == intType
}

// same reports whether two values are computed in the same way from the same registers.
func (w *sweep) same(x, y ir.Value) bool {
	s, t := w.defOf(x), w.defOf(y)
	if ir.Same(x, y) || s != nil && s == t {
		return true
	}
	if s == nil || t == nil || s.Op != t.Op || s.Tok != t.Tok || s.Name != t.Name || !repeats(s) && s.Op != ir.Binary || s.Op == ir.Slice ||
		!types.Identical(x.Type(), y.Type()) || w.Points.Overlaps(w.Effects(s).Reads, w.writes) ||
		!w.Graph.Inside(s, w.loop) || !w.Graph.Inside(t, w.loop) {
		return false
	}
	return (s.Place == nil || slices.EqualFunc(s.Place.Path, t.Place.Path, func(a, b ir.Step) bool { return a.Field == b.Field })) &&
		slices.EqualFunc(s.Operands(), t.Operands(), func(a, b *ir.Value) bool { return w.same(*a, *b) })
}

// steady reports whether v is the same in every turn of the sweep, and can be computed before it.
func (w *sweep) steady(value ir.Value) bool { return w.steadyIn(w.loop, w.writes, value) }

func (b *builder) steadyIn(loop *ir.Stmt, writes []pointsto.Access, value ir.Value) bool {
	v, ok := value.(*ir.Var)
	if !ok || !slices.ContainsFunc(b.Graph.Defs[v], func(def *ir.Stmt) bool { return b.Graph.Inside(def, loop) }) {
		return b.TimeOf(value) != iteration.State
	}
	def := b.Graph.Def(v)
	return def != nil && !b.Outer(v) && repeats(def) && b.Stmts[def] != iteration.State && !b.Points.Overlaps(b.Effects(def).Reads, writes) &&
		!slices.ContainsFunc(def.Uses(), func(u *ir.Var) bool { return u == v || !b.steadyIn(loop, writes, u) })
}

// ofRow reports whether v follows from the sweep's index and fixed values alone.
func (w *sweep) ofRow(v ir.Value) bool { return w.derives(v, w.index) }

func (w *sweep) isFixed(v ir.Value) bool { return w.derives(v, nil) }

func (w *sweep) derives(value ir.Value, index *ir.Var) bool {
	v, ok := value.(*ir.Var)
	if !ok || v == index || w.TimeOf(v) == iteration.Fixed {
		return true
	}
	def := w.Graph.Def(v)
	return def != nil && !w.Outer(v) && repeats(def) && w.Stmts[def] != iteration.State && len(w.Private(w.Effects(def).Reads)) == 0 &&
		!slices.ContainsFunc(def.Uses(), func(u *ir.Var) bool { return u == v || !w.derives(u, index) })
}

// countsUp reports whether s is a Range whose index runs from 0 in steps of one.
func countsUp(s *ir.Stmt) bool {
	return s.Op == ir.Range && (ir.IsSlice(s.Args[0].Type()) || s.Args[0].Type() == intType)
}

func (b *builder) writesIn(loop *ir.Stmt) []pointsto.Access {
	var e pointsto.Effects
	for s := range ir.All(loop.Body) {
		e.Add(b.Effects(s))
	}
	return e.Writes
}

// asRange returns a Range that does what s does, if s is a Loop that counts from a constant up to a steady limit.
func (b *builder) asRange(s *ir.Stmt) []*ir.Stmt {
	if s.Op != ir.Loop || len(s.Body) < 3 {
		return nil
	}
	count, ok := analysis.CountOf(b.Graph, s)
	if !ok || count.Tok != token.LSS || count.Step != 1 || count.Var.Typ != intType || b.Outer(count.Var) {
		return nil
	}
	defs, writes := b.Graph.Defs[count.Var], b.writesIn(s)
	head, body := s.Body[:count.Test], s.Body[count.Test+1:]
	if len(defs) != 2 || defs[0].Op != ir.Copy || len(head) == 0 || len(body) < 2 || len(s.Body[count.Test].Body) > 0 {
		return nil
	}
	first, constant := ir.IntOf(defs[0].Args[0])
	step, compare := body[len(body)-2], head[len(head)-1]
	if !constant || first < 0 || b.Graph.Parent[defs[0]] != b.Graph.Parent[s] || !b.Graph.Dominates(defs[0], s) ||
		step != b.Graph.Def(defs[1].Args[0]) || compare != b.Graph.Def(s.Body[count.Test].Args[0]) ||
		len(b.Graph.Uses[step.Dst[0]])+len(b.Graph.Uses[compare.Dst[0]]) > 2 || !b.steadyIn(s, writes, count.Limit) ||
		slices.ContainsFunc(b.Graph.Uses[count.Var], func(use *ir.Stmt) bool { return !b.Graph.Inside(use, s) }) ||
		slices.ContainsFunc(head[:len(head)-1], func(t *ir.Stmt) bool { return len(t.Dst) != 1 || !b.steadyIn(s, writes, t.Dst[0]) }) {
		return nil
	}
	before, turns := slices.Clone(head[:len(head)-1]), count.Limit
	index := &ir.Var{Typ: intType}
	set := s.Derive(ir.Copy, count.Var, index)
	if first > 0 {
		limit := s.Derive(ir.Builtin, &ir.Var{Typ: intType}, count.Limit, defs[0].Args[0])
		less := s.Derive(ir.Binary, &ir.Var{Typ: intType}, limit.Dst[0], defs[0].Args[0])
		limit.Name, less.Tok, turns, before = "max", token.SUB, less.Dst[0], append(before, limit, less)
		set.Op, set.Tok, set.Args = ir.Binary, token.ADD, append(set.Args, defs[0].Args[0])
	}
	s.Op, s.Dst, s.Args, s.Body = ir.Range, []*ir.Var{index}, []ir.Value{turns}, append([]*ir.Stmt{set}, body[:len(body)-2]...)
	return append(before, s)
}
