package normalise

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// scratchRoom is the capacity that a row's own copy of a scratch slice starts with.
const scratchRoom = 32

// A reset is a statement after which nothing is left of what some memory held.
type reset struct {
	at      *ir.Stmt
	outer   *ir.Var    // points to the memory
	private *ir.Var    // takes the place of outer
	fresh   []*ir.Stmt // give private new memory
	stays   bool       // at follows them, as it fills that memory
	tests   []iteration.Test
}

// privatiseMemory gives each turn its own copy of scratch memory: a buffer, builder, hash, map or variable that is
// declared outside the loop, and that every turn resets before it uses it. The script's own copy goes stale,
// so nothing else may read it. This comes before any path is cut, since the rows left to the script rely on it too.
func (b *builder) privatiseMemory() *iteration.Refusal {
	tried := map[*ir.Var]bool{}
	for again := b.Beside == nil; again; {
		again = false
		for _, s := range b.Graph.Stmts {
			if r := b.resetBy(s); r != nil && !tried[r.outer] {
				tried[r.outer] = true
				if again = b.isScratch(r) && b.renew(r); again {
					break
				}
			}
		}
	}
	return nil
}

// resetBy returns the reset that s is, or nil.
func (b *builder) resetBy(s *ir.Stmt) *reset {
	subject := b.subjectOf(s)
	v, _ := subject.(*ir.Var)
	if v == nil || !b.Outer(v) || v.Object == nil || s.Mode != ir.Now || b.Graph.LoopOf(s) != nil {
		return nil
	}
	r := &reset{at: s, outer: v, private: &ir.Var{Name: v.Name, Typ: v.Typ}}
	add := func(op ir.Op, name string, dst *ir.Var, args ...ir.Value) *ir.Stmt {
		t := s.Derive(op, dst, args...)
		t.Name, r.fresh = name, append(r.fresh, t)
		return t
	}
	if !v.Cell {
		r.tests = append(r.tests, comparison(s, token.NEQ, v, ir.Zero(v.Typ)))
	}
	switch {
	case s.Op == ir.Store:
		add(ir.New, "", r.private, s.Args[0])
	case s.Op == ir.Slice:
		add(ir.Builtin, "make", r.private, ir.Int(0), ir.Int(scratchRoom))
		add(ir.Copy, "", s.Dst[0], r.private)
	case ir.IsMap(v.Typ):
		add(ir.Builtin, "make", r.private)
	case ir.IsSlice(v.Typ):
		size := add(ir.Builtin, "len", &ir.Var{Typ: intType}, v)
		add(ir.Builtin, "make", r.private, size.Dst[0])
		if r.stays = s.Op == ir.Range; r.stays && s.Args[0] != subject {
			sizes, turns := []*ir.Stmt{size.Shallow()}, s.Args[0]
			if ir.IsSlice(turns.Type()) {
				other := size.Shallow()
				other.Dst[0], other.Args[0] = &ir.Var{Typ: intType}, turns
				sizes, turns = append(sizes, other), other.Dst[0]
			}
			test := comparison(s, token.EQL, size.Dst[0], turns)
			test.Stmts = append(sizes, test.Stmts...)
			r.tests = append(r.tests, test)
		}
	case s.Method == nil:
		add(ir.New, "", r.private, ir.Zero(ir.ElemOf(v.Typ)))
		// A buffer that has never held anything lends nil. The stage waits until the script's has, and gives its own room.
		if lend := b.lenderOf(v); lend != nil {
			grow, _, _ := types.LookupFieldOrMethod(v.Typ, false, nil, library.Grow)
			room := add(ir.Call, "", nil, r.private, ir.Int(1))
			room.Callee = ir.RefTo(grow.(*types.Func))
			bytes := s.Derive(ir.Call, &ir.Var{Typ: lend.Typ.Results().At(0).Type()}, v)
			test := comparison(s, token.NEQ, bytes.Dst[0], ir.Zero(bytes.Dst[0].Typ))
			bytes.Callee, test.Stmts = lend, slices.Insert(test.Stmts, 0, bytes)
			r.tests = append(r.tests, test)
		}
	default:
		made := b.hashOf(v)
		if made == nil {
			return nil
		}
		add(ir.Call, "", r.private).Callee = made.Callee
	}
	return r
}

func comparison(at *ir.Stmt, op token.Token, x, y ir.Value) iteration.Test {
	s := at.DeriveTest(x, op, y)
	return iteration.Test{Stmts: []*ir.Stmt{s}, Cond: s.Dst[0], Want: true, Technical: true}
}

// subjectOf returns the reference whose memory s empties or wholly overwrites, or nil.
func (b *builder) subjectOf(s *ir.Stmt) ir.Value {
	switch {
	case s.Op == ir.Store && s.Place.Kind == ir.Deref && len(s.Place.Path) == 0:
		return s.Place.Root
	case s.Op == ir.Slice && ir.IsSlice(s.Args[0].Type()) && s.Args[1] == nil && s.Args[2] != nil && s.Args[3] == nil:
		if high, ok := ir.IntOf(s.Args[2]); ok && high == 0 {
			return s.Args[0]
		}
	case s.IsBuiltin("clear"), library.RoleOf(s) == library.Reset,
		s.Op == ir.Call && s.Method != nil && library.Dynamic(s.Method.Name()) != nil && library.Dynamic(s.Method.Name()).Role == library.Reset:
		return s.Args[0]
	case s.Op == ir.Range && len(s.Dst) == 1:
		return b.filledBy(s)
	}
	return nil
}

// filledBy returns the slice in which every turn of a range stores the element with its index, and does no more with.
func (b *builder) filledBy(loop *ir.Stmt) ir.Value {
	body := slices.Collect(ir.All(loop.Body))
	i := slices.IndexFunc(body, func(s *ir.Stmt) bool {
		return s.Op == ir.Store && s.Place.Kind == ir.Elem && s.Place.Index == ir.Value(loop.Dst[0]) && len(s.Place.Path) == 0
	})
	if i < 0 || b.Graph.Def(loop.Dst[0]) != loop {
		return nil
	}
	store, root := body[i], body[i].Place.Root
	if count, ok := loop.Args[0].(*ir.Var); loop.Args[0] != root && (!types.Identical(loop.Args[0].Type(), intType) && !ir.IsSlice(loop.Args[0].Type()) ||
		ok && (b.Inputs[count] == nil || b.Inputs[count].Object == nil || len(b.Graph.Defs[count]) > 0)) {
		return nil
	}
	memory := pointsto.Accesses(b.PointsTo(root))
	skips := b.reaches(loop.Body[:1], func(s *ir.Stmt) bool { return s == store }, func(s *ir.Stmt) bool { return s == loop })
	if skips || slices.ContainsFunc(body, func(s *ir.Stmt) bool {
		return s != store && b.touches(s, memory) || s.Op == ir.Break && (s.Target == loop || !b.Graph.Inside(s.Target, loop))
	}) {
		return nil
	}
	return root
}

// lenderOf returns the method by which the turn borrows the bytes of a buffer like v, or nil.
func (b *builder) lenderOf(v *ir.Var) *ir.FuncRef {
	for site := range b.Points.Sites() {
		if s := site.Stmt; library.Of(s) != nil && library.Of(s).May(library.Lends) && types.Identical(s.Args[0].Type(), v.Typ) {
			return s.Callee.(*ir.FuncRef)
		}
	}
	return nil
}

// hashOf returns the call that makes the hash v, if it is the only one that can, and takes no arguments.
func (b *builder) hashOf(v *ir.Var) *ir.Stmt {
	var made *ir.Stmt
	for _, l := range b.PointsTo(v) {
		s := l.Object.Site.Stmt
		if s == nil || made != nil && s != made || library.RoleOf(s) != library.Hash || len(s.Args) > 0 || !types.Identical(s.Dst[0].Typ, v.Typ) {
			return nil
		}
		made = s
	}
	return made
}

func (b *builder) touches(s *ir.Stmt, memory []pointsto.Access) bool {
	e := b.Effects(s)
	return e.Yields || b.Points.Overlaps(memory, e.Reads) || b.Points.Overlaps(memory, e.Writes)
}

// isScratch reports whether nothing can see what the memory held before the reset.
func (b *builder) isScratch(r *reset) bool {
	memory := pointsto.Accesses(b.storage(r, r.outer))
	if len(b.Graph.Defs[r.outer]) > 0 && (r.at.Op != ir.Slice || b.usedOutside(r.outer)) {
		return false
	}
	if r.at.Op == ir.Slice && b.Graph.LiveAt(b.Graph.After(r.at), r.outer) {
		return false // The old slice keeps its length.
	}
	for _, s := range b.Graph.Stmts {
		mentions := slices.Contains(s.Uses(), r.outer) || slices.Contains(s.Dst, r.outer)
		if mentions && (s.Op == ir.Closure || b.Leaves(s)) || s != r.at && (mentions || b.touches(s, memory)) && !b.Graph.Dominates(r.at, s) {
			return false
		}
	}
	return !slices.ContainsFunc(b.a.Touching(memory), func(site pointsto.Site) bool {
		if !b.Points.Overlaps(memory, b.a.Points.Own(site).Reads) {
			return false
		} else if b.Loop.Holds(b.Program, site) {
			return b.opensRun(site) && b.runsAgain()
		}
		return b.follows(site)
	})
}

// opensRun reports whether site, which is in the loop, may run before a run of the loop first comes to the cut.
// In the iteration it comes after the reset, but there it sees what the last run left.
func (b *builder) opensRun(site pointsto.Site) bool {
	g := b.Program.Graph(b.Loop.Func)
	return slices.ContainsFunc(b.Loop.Frames, func(f *pointsto.Frame) bool {
		s := site.Under(f)
		return s != nil && g.Inside(s, b.Loop.Stmt) && g.Before(s, b.cutAt())
	})
}

// runsAgain reports whether the loop may start again once it has ended.
func (b *builder) runsAgain() bool {
	g := b.Program.Graph(b.Loop.Func)
	return g.LoopOf(b.Loop.Stmt) != nil || b.Loop.Func.HasGoto || slices.ContainsFunc(b.Loop.Frames, func(f *pointsto.Frame) bool {
		return f.Again || len(b.Loop.Frames) > 1 || f.Caller.Frame != nil && b.a.Points.MayFollow(f.Caller, f.Caller)
	})
}

// usedOutside reports whether the register that v is a copy of may be read other than in the loop after the cut.
func (b *builder) usedOutside(v *ir.Var) bool {
	g := b.Program.Graph(b.Loop.Func)
	return slices.ContainsFunc(g.Stmts, func(s *ir.Stmt) bool {
		return (!g.Inside(s, b.Loop.Stmt) || g.Before(s, b.cutAt())) && slices.ContainsFunc(s.Uses(), func(u *ir.Var) bool { return u.Object == v.Object })
	})
}

// renew makes the change, and takes it back unless the new memory is all that the turn uses, and ends with it.
func (b *builder) renew(r *reset) bool {
	memory, body := pointsto.Accesses(b.storage(r, r.outer)), b.Body
	saved := map[*ir.Stmt]*ir.Stmt{}
	for _, s := range b.Graph.Stmts {
		saved[s] = s.Shallow()
		s.Substitute(r.outer, r.private)
		if i := slices.Index(s.Dst, r.outer); i >= 0 {
			s.Dst[i] = r.private
		}
	}
	if r.stays {
		b.replace(r.at, append(r.fresh, r.at)...)
	} else {
		b.replace(r.at, r.fresh...)
	}
	b.Analyze()
	if !slices.ContainsFunc(b.Graph.Stmts, func(s *ir.Stmt) bool { return b.touches(s, memory) }) && !b.OutlivesTurn(b.storage(r, r.private)) &&
		!b.feelsCapacity(r) && !b.feelsAddress(r, memory) {
		b.Settled = append(b.Settled, r.tests...)
		b.Tidy()
		return true
	}
	for s, was := range saved {
		*s = *was
	}
	b.Body = body
	b.Analyze()
	return false
}

// storage returns the memory of v, the script's or the turn's copy of what r resets.
// A library's buffer includes the bytes that it was given and those that it lends.
func (b *builder) storage(r *reset, v *ir.Var) []*pointsto.Loc {
	if r.at.Op == ir.Call {
		return b.Points.Reach(b.PointsTo(v))
	}
	return b.PointsTo(v)
}

// feelsAddress reports whether the turn might notice that its copy is not where the script's memory is:
// a statement is given both, and may compare them or look one up among keys that include the other.
func (b *builder) feelsAddress(r *reset, memory []pointsto.Access) bool {
	own := pointsto.Accesses(b.storage(r, r.private))
	for site := range b.Points.Sites() {
		given := func(what []pointsto.Access) bool {
			return slices.ContainsFunc(site.Stmt.Uses(), func(v *ir.Var) bool { return b.leadsTo(site.Frame, v, what) })
		}
		if given(own) && given(memory) {
			return true
		}
	}
	return false
}

// leadsTo reports whether v, in the frame f, may lead to any of the memory.
func (b *builder) leadsTo(f *pointsto.Frame, v ir.Value, memory []pointsto.Access) bool {
	return v != nil && b.Points.Overlaps(memory, f.Reach(v))
}

// feelsCapacity reports whether the turn might notice that its slice or buffer has other spare room than the script's,
// and so moves at other times. It cannot if it grows only by `v = append(v, ...)`, and has no other name until then.
func (b *builder) feelsCapacity(r *reset) bool {
	if r.at.Op == ir.Store || ir.IsMap(r.outer.Typ) || r.at.Method != nil {
		return false
	}
	own := pointsto.Accesses(b.storage(r, r.private))
	holds := func(f *pointsto.Frame, v ir.Value) bool { return b.leadsTo(f, v, own) }
	links := b.chain(r)
	for site := range b.Points.Sites() {
		s := site.Stmt
		if links[s] || !slices.ContainsFunc(s.Args, func(v ir.Value) bool { return holds(site.Frame, v) }) {
			continue
		}
		if grows(s) && slices.ContainsFunc(s.Dst, func(v *ir.Var) bool { return holds(site.Frame, v) }) ||
			s.IsBuiltin("cap") || s.Op == ir.Slice && s.Args[2] != nil {
			return true
		}
	}
	return slices.ContainsFunc(b.Graph.Stmts, func(s *ir.Stmt) bool {
		if links[s] || !slices.Contains(s.Uses(), r.private) {
			return false
		}
		names := slices.ContainsFunc(s.Defs(), func(v *ir.Var) bool { return !s.Implicit && holds(b.Points.Root, v) }) ||
			ir.IsSlice(r.private.Typ) && (s.Implicit || s.Op == ir.Store && s.Args[0] == ir.Value(r.private) || s.Op == ir.Update || len(b.Site(s).Callees()) > 0)
		return names && slices.ContainsFunc(b.Graph.Stmts, func(t *ir.Stmt) bool {
			moves := links[t] || !ir.IsSlice(r.private.Typ) && b.Points.Overlaps(own, b.Effects(t).Writes)
			return moves && b.Graph.Reaches(s, t, nil)
		})
	}) || slices.ContainsFunc(b.Graph.Defs[r.private], func(s *ir.Stmt) bool { return !links[s] && !slices.Contains(r.fresh, s) })
}

// grows reports whether s may return its argument made longer in place.
func grows(s *ir.Stmt) bool {
	return s.IsBuiltin("append") || library.Of(s) != nil && library.Of(s).Writes != 0 || s.Method != nil
}

// chain returns the statements of the form `v = append(append(v, ...), ...)`, where v is the private slice.
func (b *builder) chain(r *reset) map[*ir.Stmt]bool {
	links := map[*ir.Stmt]bool{}
	for _, s := range r.fresh {
		links[s] = true
	}
	for _, last := range b.Graph.Defs[r.private] {
		var path []*ir.Stmt
		for s := last; s != nil && (s.Op == ir.Copy || grows(s)) && b.Graph.Parent[s] == b.Graph.Parent[last]; {
			path = append(path, s)
			from := s.Args[0]
			if spec := library.Of(s); spec != nil {
				from = s.Args[spec.Writes.First()]
			}
			if from == ir.Value(r.private) {
				for _, t := range path {
					links[t] = true
				}
			}
			if s = b.Graph.Def(from); s != nil && (len(b.Graph.Uses[s.Dst[0]]) > 1 || s.Dst[0].Object != nil) {
				break
			}
		}
	}
	return links
}
