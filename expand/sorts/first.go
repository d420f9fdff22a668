package sorts

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A firstRows proves that the script looks at only the first rows after a sort, so that the rest may be left in any state.
//
//	sort.Slice(list, less)
//	if len(list) > k { list = list[:k] }        by.First(k)
//	return list
//
// The array is made in the sort's function, and only its holders, which are local variables, lead to it. They all start at
// its first element. Every path from the sort is then followed. A holder is whole at first, and is cut once its length is
// known to be within some limit. A whole one may only be measured, copied, cut, and indexed within a limit.
//
// A cut one may go anywhere, as long as nothing in the program could extend it again.
type firstRows struct {
	*analysis.Facts
	fn   *ir.Func
	flow *ir.Graph
	sort *ir.Stmt

	holders map[*ir.Var]bool
	uses    []*ir.Stmt // of holders
	limits  []string   // the texts of those that the proof needs
	escapes bool
	seen    map[string]bool
}

// A knowledge is what holds at one point of one path. Its maps are copied before they are changed.
type knowledge struct {
	whole  map[*ir.Var]bool
	within map[*ir.Var]string  // the limit of an integer, or of the length of a cut holder
	mirror map[*ir.Var]*ir.Var // the holder that a temporary is a copy of, or is the length of
	truth  map[*ir.Var]bool
}

// mostPaths bounds the statements that are followed.
const mostPaths = 5000

// findLimits notes the limits of the sorts that have any. The facts are about an earlier version of the program, whose loops are
// as written. The sorts of a line are paired in order, unless stages have made more copies of them since.
func findLimits(calls []*call, before *analysis.Facts) {
	type line struct {
		file   string
		number int
	}
	earlier, later := map[line][]*firstRows{}, map[line][]*call{}
	for site := range before.Points.Sites() {
		if _, sorts := library.SortOf(site.Stmt); sorts {
			at := before.Script.Fset.Position(site.Stmt.Pos)
			list := earlier[line{at.Filename, at.Line}]
			if !slices.ContainsFunc(list, func(f *firstRows) bool { return f.sort == site.Stmt }) {
				earlier[line{at.Filename, at.Line}] = append(list, &firstRows{Facts: before, fn: site.Frame.Func, sort: site.Stmt})
			}
		}
	}
	for _, c := range calls {
		at := c.Script.Fset.Position(c.Pos)
		later[line{at.Filename, at.Line}] = append(later[line{at.Filename, at.Line}], c)
	}
	for at, calls := range later {
		sorts := earlier[at]
		slices.SortFunc(sorts, func(a, b *firstRows) int { return inTextOrder(before.Script, a.sort.Pos, b.sort.Pos) })
		slices.SortFunc(calls, func(a, b *call) int { return inTextOrder(a.Script, a.Pos, b.Pos) })
		for i, c := range calls {
			if len(sorts) == len(calls) && !sorts[i].fn.Generic && (c.Comparator == library.ByIndices || c.Comparator == library.ByElements) {
				c.limits = sorts[i].prove()
			}
		}
	}
}

func inTextOrder(p *script.Program, a, b token.Pos) int {
	x, y := p.Fset.PositionFor(a, false), p.Fset.PositionFor(b, false)
	return cmp.Or(cmp.Compare(x.Filename, y.Filename), cmp.Compare(x.Offset, y.Offset))
}

// prove returns the texts of some limits, such that the script looks at no row more than one place past the greatest. Or it returns nil.
func (f *firstRows) prove() []string {
	f.flow, f.seen = f.Graph(f.fn), map[string]bool{}
	if f.fn.HasGoto || !f.findHolders() || !f.followAll(f.flow.After(f.sort), knowledge{whole: f.holders}) || f.escapes && f.mayBeExtended() {
		return nil
	}
	limits := slices.Compact(slices.Sorted(slices.Values(f.limits)))
	if len(limits) > 1 && limits[0] == "0" {
		return limits[1:]
	}
	return limits
}

// passes returns the registers of which s makes the second lead to the first element of the first, if it does.
func passes(s *ir.Stmt) (from ir.Value, to *ir.Var) {
	isVariable := func(p *ir.Place) bool {
		root, ok := p.Root.(*ir.Var)
		return ok && root.Cell && p.Kind == ir.Deref && len(p.Path) == 0
	}
	switch {
	case s.Op == ir.Load && isVariable(s.Place):
		return s.Place.Root, s.Dst[0]
	case s.Op == ir.Store && isVariable(s.Place):
		return s.Args[0], s.Place.Root.(*ir.Var)
	case s.Op == ir.Copy, s.Op == ir.New && s.Dst[0].Cell, s.Op == ir.Slice && s.Args[1] == nil, s.IsBuiltin("append") && len(s.Dst) == 1:
		return s.Args[0], s.Dst[0]
	}
	return nil, nil
}

// operand returns the register that the sort is given, or that it fills.
func (f *firstRows) operand() *ir.Var {
	v := f.sort.Args[0]
	if len(f.sort.Dst) > 0 {
		v = f.sort.Dst[0]
	} else if def := f.flow.Def(v); def != nil && def.Implicit {
		v = def.Args[0]
	}
	register, _ := v.(*ir.Var)
	return register
}

// findHolders reports whether the array is the function's own until the sort.
func (f *firstRows) findHolders() bool {
	if f.operand() == nil || !ir.IsSlice(f.operand().Typ) {
		return false
	}
	f.holders = map[*ir.Var]bool{f.operand(): true}
	for n := 0; n != len(f.holders); {
		n = len(f.holders)
		for _, s := range f.flow.Stmts {
			from, to := passes(s)
			if source, ok := from.(*ir.Var); to != nil && (f.holders[to] || ok && f.holders[source]) {
				if f.holders[to] = true; ok {
					f.holders[source] = true
				}
			}
		}
	}
	for v := range f.holders {
		if v.Global || slices.Contains(f.fn.Free, v) || v.Object != nil && v.Object.Kind() != types.LocalVar || slices.Contains(f.fn.Params, v) {
			return false
		}
		for _, def := range f.flow.Defs[v] {
			if _, to := passes(def); to == nil && !makesSlice(def) {
				return false
			}
		}
		f.uses = append(f.uses, f.flow.Uses[v]...)
	}
	return !slices.ContainsFunc(f.uses, func(s *ir.Stmt) bool { return f.leaks(s) && !f.flow.Dominates(f.sort, s) })
}

func makesSlice(s *ir.Stmt) bool {
	ref, _ := s.Callee.(*ir.FuncRef)
	return s.Op == ir.Literal || s.IsBuiltin("make") ||
		s.Op == ir.Call && ref != nil && (library.Gathers(ref.Object) || library.Copies(ref.Object) || library.CollectsList(ref.Object))
}

// serves reports whether s only makes an operand of the sort, whose comparator has been found to look at two elements.
func (f *firstRows) serves(s *ir.Stmt) bool {
	return (s.Op == ir.Closure || s.Implicit) && len(f.flow.Uses[s.Dst[0]]) == 1 && f.flow.Uses[s.Dst[0]][0] == f.sort
}

// leaks reports whether s, which uses a holder, may let something else lead to the array or read all of it.
func (f *firstRows) leaks(s *ir.Stmt) bool {
	from, to := passes(s)
	switch {
	case s == f.sort, f.serves(s), s.IsBuiltin("len", "cap"), s.Op == ir.Range:
		return false
	case to != nil && (!to.Cell || s.Op != ir.Copy):
		return slices.ContainsFunc(s.Uses(), func(v *ir.Var) bool { return f.holders[v] && ir.Value(v) != from && v != to })
	case s.Op == ir.Load && s.Place.Kind == ir.Elem:
		return false
	case s.Op == ir.Store && s.Place.Kind == ir.Elem:
		v, _ := s.Args[0].(*ir.Var)
		return f.holders[v]
	}
	return true
}

// followAll reports whether all is well on every path from s on.
func (f *firstRows) followAll(s *ir.Stmt, k knowledge) bool {
	if s == nil || !slices.ContainsFunc(f.uses, func(use *ir.Stmt) bool { return use == s || f.flow.Reaches(s, use, nil) }) {
		return true
	}
	key := fmt.Sprintf("%p %v", s, k) // Maps are printed in order, and their pointers as addresses.
	if f.seen[key] || len(f.seen) > mostPaths {
		return f.seen[key]
	}
	f.seen[key] = true
	if !f.allows(s, k) {
		return false
	}
	next := f.flow.Successors(s)
	if s == f.sort {
		return true
	} else if condition, ok := firstArg(s).(*ir.Var); ok && s.Op == ir.If {
		if truth, known := k.truth[condition]; known {
			k.truth, next = without(k.truth, condition), []*ir.Stmt{f.flow.Branch(s, truth)}
		}
	}
	for _, after := range f.outcomes(s, k) {
		if slices.ContainsFunc(next, func(t *ir.Stmt) bool { return !f.followAll(t, after) }) {
			return false
		}
	}
	return true
}

func firstArg(s *ir.Stmt) ir.Value {
	if len(s.Args) == 0 {
		return nil
	}
	return s.Args[0]
}

func without[V any](m map[*ir.Var]V, v *ir.Var) map[*ir.Var]V {
	m = maps.Clone(m)
	delete(m, v)
	return m
}

// allows reports whether s sees no row past a limit, and notes the limit.
func (f *firstRows) allows(s *ir.Stmt, k knowledge) bool {
	for _, v := range s.Uses() {
		if !f.holders[v] {
			continue
		}
		_, cut := k.within[v]
		switch {
		case s == f.sort: // It comes round again, and must have a new array.
			return !k.whole[v] && !cut
		case f.serves(s):
			if k.whole[v] || cut {
				return false
			}
		case s.Op == ir.Slice && (k.whole[v] && s.Args[1] != nil || s.Args[2] != nil && (k.whole[v] || cut)):
			f.escapes = f.escapes || s.Args[1] != nil
			return f.needs(s.Args[2], k)
		case s.Op == ir.Addr && s.Place.Kind == ir.Elem && k.whole[v]:
			return f.needs(s.Place.Index, k)
		case f.leaks(s): // The address of a variable would also lead to its later values.
			if f.escapes = true; !cut || !ir.IsSlice(v.Typ) {
				return false
			}
		case s.IsBuiltin("append") && k.whole[v]:
			return false
		case s.Place != nil && s.Place.Kind == ir.Elem && k.whole[v]:
			return f.needs(s.Place.Index, k)
		}
	}
	return true
}

// needs reports whether an integer is within a limit, and notes that.
func (f *firstRows) needs(v ir.Value, k knowledge) bool {
	limit := f.limitOf(v, k)
	f.limits = append(f.limits, limit)
	return limit != ""
}

// limitOf returns the text of a limit that the integer v does not exceed by more than one, or "".
func (f *firstRows) limitOf(v ir.Value, k knowledge) string {
	if register, ok := v.(*ir.Var); ok && k.within[register] != "" {
		return k.within[register]
	}
	return f.spell(v)
}

// spell returns an expression that has, at the sort, the value that the int v has after it. Otherwise it returns "".
func (f *firstRows) spell(v ir.Value) string {
	if v == nil || !types.Identical(v.Type(), types.Typ[types.Int]) {
		return ""
	} else if n, constant := ir.IntOf(v); constant {
		return fmt.Sprint(n)
	}
	return f.spellSettled(v)
}

func (f *firstRows) spellSettled(value ir.Value) string {
	v, ok := value.(*ir.Var)
	if !ok {
		return ""
	}
	if v.Object != nil {
		later := func(s *ir.Stmt) bool { return f.flow.Reaches(f.sort, s, nil) }
		if slices.ContainsFunc(f.flow.Defs[v], later) || !f.From(f.fn.Package).Finds(v.Object, f.sort.Pos) {
			return ""
		}
		return v.Object.Name()
	}
	def := f.flow.Def(v)
	if def == nil || def.Op != ir.Load || def.Place.Kind == ir.Elem || !f.flow.Dominates(f.sort, def) || f.isDisturbed(def) {
		return ""
	}
	text := f.spellSettled(def.Place.Root)
	if text == "" {
		return ""
	} else if def.Place.Kind == ir.Deref && !def.Place.Root.(*ir.Var).Cell {
		text = "(*" + text + ")"
	}
	for _, step := range def.Place.Path {
		if step.Field == nil || !f.From(f.fn.Package).Sees(step.Field) {
			return ""
		}
		text += "." + step.Field.Name()
	}
	return text
}

// isDisturbed reports whether what a statement loads may change between the sort and it.
func (f *firstRows) isDisturbed(load *ir.Stmt) bool {
	return slices.ContainsFunc(f.Points.Frames, func(frame *pointsto.Frame) bool {
		if frame.Func != f.fn {
			return false
		}
		memory := f.Points.Effects(pointsto.Site{Frame: frame, Stmt: load}).Reads
		return slices.ContainsFunc(f.flow.Stmts, func(s *ir.Stmt) bool {
			if s != f.sort && !f.flow.Reaches(f.sort, s, nil) || !f.flow.Reaches(s, load, nil) {
				return false
			}
			e := f.Points.Effects(pointsto.Site{Frame: frame, Stmt: s})
			return e.Syncs || e.Yields || e.Opaque.Stmt != nil || f.Points.Overlaps(memory, e.Writes)
		})
	})
}

// outcomes returns what is known after s. A comparison with a limit has two outcomes.
func (f *firstRows) outcomes(s *ir.Stmt, old knowledge) []knowledge {
	from, to := passes(s)
	k, written := old, s.Defs()
	if to != nil {
		written = []*ir.Var{to}
	}
	for _, v := range written {
		k = knowledge{without(k.whole, v), without(k.within, v), without(k.mirror, v), without(k.truth, v)}
		maps.DeleteFunc(k.mirror, func(_, of *ir.Var) bool { return of == v })
	}
	source, _ := from.(*ir.Var)
	operand, _ := firstArg(s).(*ir.Var)
	limit := ""
	switch {
	case s.Op == ir.Slice && f.holders[to] && s.Args[2] != nil && (old.whole[source] || old.within[source] != ""):
		limit = f.limitOf(s.Args[2], old)
	case s.IsBuiltin("append") && old.within[source] != "": // It may reach past the limit again.
		k.whole = with(k.whole, to, true)
	case f.holders[to]:
		if limit = old.within[source]; old.whole[source] {
			k.whole = with(k.whole, to, true)
		}
		if source != nil && to.Object == nil && s.Op == ir.Load {
			k.mirror = with(k.mirror, to, source)
		}
	case s.IsBuiltin("len") && f.holders[operand] && s.Dst[0].Object == nil:
		limit, k.mirror = old.within[operand], with(k.mirror, s.Dst[0], operand)
	case s.IsBuiltin("min"):
		for _, arg := range s.Args {
			if other := f.limitOf(arg, old); limit == "" || other != "" && other < limit { // Numbers come before names.
				limit = other
			}
		}
	case s.Op == ir.Copy && ir.Is(to.Typ, types.IsBoolean) && to.Object == nil:
		if truth, known := ir.BoolOf(from); known {
			k.truth = with(k.truth, to, truth)
		} else if truth, known := old.truth[source]; known {
			k.truth = with(without(k.truth, source), to, truth)
		}
	case s.Op == ir.Copy:
		limit = f.limitOf(from, old)
	case s.Op == ir.Range && len(s.Dst) > 0 && (f.holders[operand] || ir.Is(s.Args[0].Type(), types.IsInteger)):
		limit = f.limitOfRange(s, old)
	case s.Op == ir.Binary && s.Dst[0].Object == nil:
		if low, high, when := ordered(s); f.matters(low) && f.limitOf(high, old) != "" {
			return f.compared(s.Dst[0], low.(*ir.Var), f.limitOf(high, old), when, k)
		} else if f.matters(high) && f.limitOf(low, old) != "" {
			return f.compared(s.Dst[0], high.(*ir.Var), f.limitOf(low, old), !when, k)
		}
	}
	if limit != "" {
		if k.within = with(k.within, written[0], limit); f.holders[written[0]] {
			f.limits = append(f.limits, limit)
		}
	}
	return []knowledge{k}
}

// ordered returns two operands such that low <= high if the comparison s gives when, and otherwise high <= low. They are nil for any other s.
func ordered(s *ir.Stmt) (low, high ir.Value, when bool) {
	switch s.Tok {
	case token.LSS, token.LEQ:
		return s.Args[0], s.Args[1], true
	case token.GTR, token.GEQ:
		return s.Args[0], s.Args[1], false
	}
	return nil, nil, false
}

// matters reports whether v is an int that is a variable or a length. Tests of others are not followed, to keep the paths few.
func (f *firstRows) matters(value ir.Value) bool {
	v, ok := value.(*ir.Var)
	if !ok || !types.Identical(v.Typ, types.Typ[types.Int]) {
		return false
	}
	def := f.flow.Def(v)
	return v.Object != nil || def == nil || def.IsBuiltin("len", "min")
}

// compared returns the two outcomes of a comparison, in one of which v is within a limit.
func (f *firstRows) compared(result, v *ir.Var, limit string, when bool, k knowledge) []knowledge {
	other := k
	other.truth, k.truth = with(k.truth, result, !when), with(k.truth, result, when)
	for ; v != nil; v = k.mirror[v] { // A length leads to its holder, and a holder to the variable that it was loaded from.
		if !f.holders[v] {
			k.within = with(k.within, v, cmp.Or(k.within[v], limit))
		} else if k.whole[v] {
			k.whole, k.within, f.limits = without(k.whole, v), with(k.within, v, limit), append(f.limits, limit)
		}
	}
	return []knowledge{k, other}
}

// limitOfRange returns the limit of a range's index. That is its operand's, or else one at which every turn tests whether to leave.
func (f *firstRows) limitOfRange(loop *ir.Stmt, k knowledge) string {
	if limit := f.limitOf(loop.Args[0], k); limit != "" {
		// A variable of the operand may have been given another value since the loop began.
		if v, ok := loop.Args[0].(*ir.Var); !ok || !slices.ContainsFunc(f.flow.Defs[v], func(s *ir.Stmt) bool { return f.flow.Inside(s, loop) }) {
			return limit
		}
	}
	isIndex := func(v ir.Value) bool {
		def := f.flow.Def(v)
		return def == loop && v == loop.Dst[0] || def != nil && def.Op == ir.Copy && def.Args[0] == loop.Dst[0]
	}
	for s := range ir.All(loop.Body) {
		test := f.flow.Def(firstArg(s))
		if s.Op != ir.If || test == nil || test.Op != ir.Binary || !isIndex(test.Args[0]) || !slices.Contains([]token.Token{token.EQL, token.GEQ, token.GTR}, test.Tok) {
			continue
		}
		taken := f.flow.Branch(s, true)
		if limit := f.spell(test.Args[1]); limit != "" && taken != loop && !f.flow.Reaches(taken, loop, nil) && !f.flow.Reaches(loop, loop, s) {
			return limit
		}
	}
	return ""
}

// mayBeExtended reports whether anything could cut a slice of such elements at an upper bound, and so perhaps past its length.
func (f *firstRows) mayBeExtended() bool {
	for site := range f.Points.Sites() {
		s := site.Stmt
		if ref, ok := s.Callee.(*ir.FuncRef); ok && library.Reflects(ref.Object) {
			return true
		}
		// A decoder keeps what it finds past the length of a slice that it fills.
		if s == f.sort && slices.ContainsFunc(f.Writers(site.Frame.Pointees(f.operand())), func(writer pointsto.Site) bool {
			_, sorts := library.SortOf(writer.Stmt)
			return writer.Stmt.Op == ir.Call && !sorts && !makesSlice(writer.Stmt)
		}) {
			return true
		}
		if s.Op == ir.Slice && s.Args[2] != nil && !slices.Contains(f.uses, s) && ir.IsSlice(s.Args[0].Type()) &&
			types.IdenticalIgnoreTags(ir.ElemOf(s.Args[0].Type()), ir.ElemOf(f.operand().Typ)) {
			return true
		}
	}
	return false
}
