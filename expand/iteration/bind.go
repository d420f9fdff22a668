package iteration

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// A Time says when a value can be computed.
type Time int

const (
	State Time = iota // only in the commit, which is always safe
	Row               // ahead of time, for any row
	Fixed             // once, on entry to the loop
)

// Times holds the binding times of an iteration's statements and registers.
//
// An If whose condition is state, and a Break that it controls, are State. Prepare runs both branches of such an If,
// so the statements in them may be Row all the same: they are speculated.
type Times struct {
	Stmts map[*ir.Stmt]Time
	Vars  map[*ir.Var]Time
	// Why gives the first cause of each State statement, following dependences back.
	Why map[*ir.Stmt]*Refusal

	blocks map[*ir.Stmt]*ir.Stmt // for a Block, the first Break to it that state controls
	whyVar map[*ir.Var]*Refusal
}

// TimeOf returns the binding time of an operand.
func (c *Iteration) TimeOf(value ir.Value) Time {
	if v, ok := value.(*ir.Var); ok && !v.Global {
		return c.Vars[v]
	}
	return Fixed
}

// Prepares gives new statements, with those nested in them and the registers that they define, the time Row.
func (c *Iteration) Prepares(stmts ...*ir.Stmt) {
	for _, s := range stmts {
		c.Stmts[s] = Row
		for _, v := range s.Defs() {
			c.Vars[v] = Row
		}
		if !c.Graph.Has(s) {
			c.Prepares(slices.Concat(s.Body, s.Else)...)
		}
	}
}

// A Region is a part of the iteration that runs or not depending on state:
// one branch of an If, or what follows a Break in its Block.
type Region struct {
	Stmt *ir.Stmt
	Else bool
}

// Regions returns the regions that hold s, innermost first.
func (c *Iteration) Regions(s *ir.Stmt) []Region {
	var regions []Region
	for child := s; c.Graph.Parent[child] != nil; child = c.Graph.Parent[child] {
		parent := c.Graph.Parent[child]
		if parent.Op == ir.If && c.Stmts[parent] == State {
			regions = append(regions, Region{parent, c.Graph.InElse(child)})
		} else if first := c.blocks[parent]; first != nil && c.Graph.Before(first, s) {
			regions = append(regions, Region{Stmt: parent})
		}
	}
	return regions
}

// Speculated reports whether prepare may run s for a row on which the script would not.
func (c *Iteration) Speculated(s *ir.Stmt) bool { return len(c.Regions(s)) > 0 }

// Controller returns a statement that decides whether the region runs.
func (c *Iteration) Controller(r Region) *ir.Stmt {
	if r.Stmt.Op == ir.Block {
		return c.blocks[r.Stmt]
	}
	return r.Stmt
}

// Bind finds the binding times.
func (c *Iteration) Bind() {
	c.Times = Times{
		Stmts: map[*ir.Stmt]Time{}, Vars: map[*ir.Var]Time{}, Why: map[*ir.Stmt]*Refusal{},
		blocks: map[*ir.Stmt]*ir.Stmt{}, whyVar: map[*ir.Var]*Refusal{},
	}
	c.Disjoint, c.NonNil = nil, nil
	b := binder{Iteration: c, changed: true}
	// Start from the best case. Whatever could be wrong with that is then found, and spreads until nothing changes.
	c.Prepares(c.Graph.Stmts...)
	for _, seed := range c.Seeds {
		c.Vars[seed.Var] = Row
	}
	for v, in := range c.Inputs {
		if c.Vars[v] = Fixed; in.Written || len(c.Graph.Defs[v]) > 0 {
			pos := c.Loop.Stmt.Pos
			if defs := c.Graph.Defs[v]; len(defs) > 0 {
				pos = defs[0].Pos
			}
			c.Vars[v], c.whyVar[v] = State, RefuseState(pos, "%s is carried from row to row", c.SpellValue(v))
		}
	}
	b.findFixed()
	for _, s := range c.Graph.Stmts {
		b.mark(s, cmp.Or(b.effect(s), b.unbounded(s)))
	}
	for b.changed {
		b.changed = false
		for _, s := range c.Graph.Stmts {
			if c.Stmts[s] == Row {
				b.mark(s, b.dependence(s))
			}
			if s.Op == ir.Break && c.Stmts[s] == State {
				b.jump(s)
			}
		}
	}
}

type binder struct {
	*Iteration
	changed bool
}

func (b *binder) mark(s *ir.Stmt, why *Refusal) {
	if why == nil || b.Stmts[s] == State {
		return
	}
	b.Stmts[s], b.Why[s], b.changed = State, why, true
	for _, v := range s.Defs() {
		if b.Vars[v] != State {
			b.Vars[v], b.whyVar[v] = State, why
		}
	}
}

// effect returns why s must be committed whatever the other statements' times, or nil.
func (b *binder) effect(s *ir.Stmt) *Refusal {
	e := b.Effects(s)
	writes := b.Shared(e.Writes)
	switch {
	case e.Opaque.Stmt != nil && e.Opaque.OpaqueByArguments():
		return Refuse(b.Where(e.Opaque), "what is given to %s has methods that cannot be followed", b.Spell(b.written(e.Opaque).Stmt))
	case e.Opaque.Stmt != nil:
		why := Refuse(b.Where(e.Opaque), "nothing is known of what %s does", b.Spell(b.written(e.Opaque).Stmt))
		if cause := e.Opaque.WhyOpaque(); cause != "" {
			why.Reason += ", since " + cause
		}
		why.Fix = b.vouching(e.Opaque)
		return why
	case b.Leaves(s) || s.Exits || e.Exits:
		return Refuse(s.Pos, "it can leave the loop")
	case e.World || e.Syncs:
		return Refuse(s.Pos, "%s acts outside the program", b.Spell(s))
	case len(writes) > 0:
		return RefuseState(b.Where(writes[0].Site), "%s is changed, and outlives the row", b.SpellMemory(s, writes[0]))
	case e.Caller:
		return Refuse(s.Pos, "%s looks at its callers", b.Spell(s))
	case b.Sunk[s]:
		return Refuse(s.Pos, "%s is cheapest where it is used", b.Spell(s))
	}
	return b.stale(s)
}

// stale returns why s may read memory that another turn of the loop writes, or nil.
func (b *binder) stale(s *ir.Stmt) *Refusal {
	reads := b.Shared(b.Effects(s).Reads)
	if len(reads) == 0 {
		return nil
	}
	refuse := func(read, write pointsto.Access) *Refusal {
		why := RefuseState(b.Where(read.Site), "%s is read, but the loop changes it", b.SpellMemory(s, read))
		if at := b.Where(write.Site); b.Program.Script.IsWritten(at) && b.Program.Script.Place(at) != b.Program.Script.Place(why.Pos) {
			why.Reason += " at " + b.Program.Script.Place(at).String()
		}
		return why
	}
	if read, write, found := b.Points.Overlap(reads, b.Declined); found {
		return refuse(read, write)
	}
	var pairs []Pair
	for _, w := range b.Graph.Stmts {
		if b.Meets(w) {
			if read, write, found := b.Points.Overlap(reads, b.Beside.Writes); found {
				return Refuse(b.Where(write.Site), "another goroutine may change %s", b.SpellMemory(s, read))
			}
		}
		read, write, found := b.Points.Overlap(reads, b.Effects(w).Writes)
		if !found || b.OwnsElement(s) && b.OwnsElement(w) && s.Place.Root == w.Place.Root && !b.Graph.Reaches(w, s, nil) {
			continue
		}
		pair, ok := b.Separable(s, w)
		if !ok {
			return refuse(read, write)
		}
		pairs = append(pairs, pair)
	}
	for _, pair := range pairs {
		b.Assume(pair)
	}
	return nil
}

// Meets reports whether s may let another of the script's goroutines take a turn.
func (c *Iteration) Meets(s *ir.Stmt) bool {
	return c.Beside != nil && (c.Effects(s).World || c.Effects(s).Syncs)
}

// OwnsElement reports whether s accesses the element of a fixed slice that has the row's index.
func (c *Iteration) OwnsElement(s *ir.Stmt) bool {
	return c.fixedElement(s) && c.Source.Index != nil && s.Place.Index == ir.Value(c.Source.Index)
}

func (c *Iteration) fixedElement(s *ir.Stmt) bool {
	return (s.Op == ir.Load || s.Op == ir.Store) && s.Place.Kind == ir.Elem && c.TimeOf(s.Place.Root) == Fixed
}

// Separable returns the two fixed slices that s and t access, if a test on entry can tell that
// no row's s touches what its own or another row's t has written.
func (c *Iteration) Separable(s, t *ir.Stmt) (pair Pair, ok bool) {
	if !c.fixedElement(s) || !c.fixedElement(t) || s.Place.Root == t.Place.Root {
		return pair, false
	}
	pair.A, _ = s.Place.Root.(*ir.Var)
	pair.B, _ = t.Place.Root.(*ir.Var)
	pair.MayCoincide = c.OwnsElement(s) && c.OwnsElement(t) && !c.Graph.Reaches(t, s, nil)
	return pair, pair.A != nil && pair.B != nil && types.Identical(ir.ElemOf(pair.A.Typ), ir.ElemOf(pair.B.Typ))
}

// Assume adds a pair of slices to those that must not overlap.
func (c *Iteration) Assume(pair Pair) {
	if !slices.Contains(c.Disjoint, pair) && !slices.Contains(c.Disjoint, Pair{pair.B, pair.A, pair.MayCoincide}) {
		c.Disjoint = append(c.Disjoint, pair)
	}
}

// findFixed finds the statements that give the same result for every row and are worth running once, on entry.
func (b *binder) findFixed() {
	for _, s := range b.Graph.Stmts {
		if len(s.Dst) == 0 || s.IsLoop() || s.Op == ir.Row || b.IsProduct(s) ||
			slices.ContainsFunc(s.Uses(), func(v *ir.Var) bool { return b.TimeOf(v) != Fixed }) ||
			slices.ContainsFunc(s.Dst, func(v *ir.Var) bool { return b.Outer(v) || b.Graph.Def(v) != s }) {
			continue
		}
		if !b.repeatable(s) || b.MayPanic(s) && b.underFixedTest(s) || b.effect(s) != nil || !b.hoistable(s) {
			continue
		}
		b.Stmts[s] = Fixed
		for _, v := range s.Dst {
			b.Vars[v] = Fixed
		}
	}
}

// repeatable reports whether one result of s can serve every row.
func (b *binder) repeatable(s *ir.Stmt) bool {
	switch s.Op {
	case ir.Load, ir.Lookup, ir.Slice, ir.Addr, ir.Assert:
		return true
	case ir.Closure:
		return s.Func.Fixed
	case ir.Copy:
		return len(s.Uses()) > 0
	case ir.Convert:
		return !s.Implicit && !ir.IsSlice(s.Dst[0].Typ)
	case ir.Call:
		if library.Of(s).Is(library.Constant) {
			return !b.Points.Overlaps(b.Reach(s.Dst[0]), b.Points.Summary(b.Points.Root).Writes) && !b.OutlivesTurn(b.PointsTo(s.Dst[0]))
		}
		if b.Source.Kind == Counted && b.Graph.Before(s, b.Source.Stmt) && ir.Is(s.Dst[0].Typ, types.IsInteger) && len(s.Dst) == 1 {
			return true // It goes into the limit.
		}
		if library.Of(s) == nil || len(b.Site(s).Callees()) > 0 {
			return false
		}
	}
	return !slices.ContainsFunc(s.Dst, func(v *ir.Var) bool { return ir.Holds(v.Typ, ir.IsReference) }) &&
		(s.Op == ir.Call || simplify.Quiet(s))
}

// underFixedTest reports whether a fixed condition, such as a test for nil, may be what keeps s from panicking.
func (b *binder) underFixedTest(s *ir.Stmt) bool {
	return slices.ContainsFunc(b.Graph.Stmts, func(t *ir.Stmt) bool {
		return t.Op == ir.If && b.Graph.Before(t, s) && b.TimeOf(t.Args[0]) == Fixed && b.Graph.Inside(s, t)
	})
}

// dependence returns why the times found so far make s State, or nil.
func (b *binder) dependence(s *ir.Stmt) *Refusal {
	for _, v := range slices.Concat(s.Uses(), s.Dst) {
		if b.TimeOf(v) == State {
			return b.whyVar[v]
		}
	}
	if loop := b.Graph.LoopOf(s); loop != nil && b.Stmts[loop] == State {
		return b.Why[loop]
	}
	if regions := b.Regions(s); len(regions) > 0 && b.escapes(s, regions[0]) {
		return b.Why[b.Controller(regions[0])]
	}
	if why := b.unearned(s); why != nil {
		return why
	}
	return b.overtakes(s)
}

// escapes reports whether running s, when the script would not, could be seen outside its region.
func (b *binder) escapes(s *ir.Stmt, r Region) bool {
	outside := func(t *ir.Stmt) bool { return t == nil || !slices.Contains(b.Regions(t), r) }
	if s.Op == ir.Break {
		return b.Graph.Inside(r.Stmt, s.Target) && r.Stmt != s.Target
	}
	for _, v := range s.Defs() {
		if defs := b.Graph.Defs[v]; len(defs) > 1 && slices.ContainsFunc(slices.Concat(defs, b.Graph.Uses[v]), outside) {
			return true
		}
	}
	return slices.ContainsFunc(b.Effects(s).Writes, func(w pointsto.Access) bool {
		return outside(w.Loc.Object.Site.Under(b.Points.Root))
	})
}

// overtakes returns why s cannot run before the commit of its own row: they share memory that the row allocated.
func (b *binder) overtakes(s *ir.Stmt) *Refusal {
	e := b.Effects(s)
	writes := b.Private(e.Writes)
	if len(writes)+len(b.Private(e.Reads)) == 0 {
		return nil
	}
	own := &pointsto.Effects{Reads: b.Private(e.Reads), Writes: writes}
	published := false
	for _, t := range b.Graph.Stmts {
		// Prepare goes on to s even from a branch that, if state takes it, ends the turn.
		if b.Stmts[t] != State || !b.Graph.Reaches(t, s, nil) && !(b.Graph.Before(t, s) && (t.Ends() || b.Speculated(t))) {
			continue
		}
		shows := len(writes) > 0 && slices.ContainsFunc(t.Uses(), func(v *ir.Var) bool { return b.Points.Overlaps(writes, b.Reach(v)) })
		// What has been returned, or stored in the script's state, can be seen by whatever runs after an exit.
		if b.Points.Conflict(own, b.Effects(t)) || shows && t.Ends() || published && (t.Ends() || b.MayPanic(t)) && !b.OwnsElement(t) {
			return b.Why[t]
		}
		published = published || shows
	}
	return nil
}

// jump notes that state decides whether the Break s is taken.
func (b *binder) jump(s *ir.Stmt) {
	if !b.Graph.Has(s.Target) {
		return
	}
	for t := b.Graph.Parent[s]; t != b.Graph.Parent[s.Target]; t = b.Graph.Parent[t] {
		if t.IsLoop() {
			b.mark(t, b.Why[s])
		}
	}
	if first := b.blocks[s.Target]; s.Target.Op == ir.Block && (first == nil || b.Graph.Before(s, first)) {
		b.blocks[s.Target], b.changed = s, true
	}
}
