package check

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A kind is all that the check knows of one kind of piece.
type kind struct {
	// commit returns, as ordinary statements, what the piece does for the entry that add makes.
	commit func(c *checker, p *part, add *ir.Stmt) []*ir.Stmt
	// sideBySide proves that the entries which the runtime commits at the same time, or out of order, are independent.
	sideBySide func(*checker, *part)
}

var kinds map[stage.Kind]kind

func init() { // The entries refer back to the table, so they cannot be its initialiser.
	kinds = map[stage.Kind]kind{
		stage.Ordered: {(*checker).ownCommit, func(*checker, *part) {}},
		stage.Keyed:   {(*checker).ownCommit, (*checker).keysAreApart},
		stage.Scatter: {(*checker).ownCommit, (*checker).elementsAreApart},
		stage.Reduce:  {(*checker).ownCommit, (*checker).onlyFolds},
		stage.Append:  {(*checker).appendElement, (*checker).onlyFolds},
		stage.Group:   {(*checker).appendElement, (*checker).onlyFolds},
		stage.Sieved:  {(*checker).ownCommit, (*checker).droppedDoNothing},
		stage.Tail:    {(*checker).ownCommit, (*checker).neverStops},
	}
}

func (c *checker) ownCommit(p *part, add *ir.Stmt) []*ir.Stmt {
	if p.Cases != nil {
		return c.rewrite([]*ir.Stmt{p.Cases[add.Keys[0]]}, p)
	}
	return c.rewrite([]*ir.Stmt{p.Commit}, p)
}

// appendElement models a piece that has no code, because prepare writes each element where it is to stay.
func (c *checker) appendElement(p *part, add *ir.Stmt) []*ir.Stmt {
	element := c.element(add.Dst[0], ir.ElemOf(add.Dst[0].Typ))
	if p.key == nil {
		return c.fold(p, p.Reductions[0], add, element)
	}
	key := p.keptKey(add)
	return append([]*ir.Stmt{key}, c.fold(p, p.Reductions[0], add, key.Dst[0], element)...)
}

// keptKey models the key that the runtime keeps. It clones the strings in a key, but not those that it points to.
func (p *part) keptKey(at *ir.Stmt) *ir.Stmt {
	s := at.Derive(ir.Copy, &ir.Var{Name: "key", Typ: p.key.Typ}, p.key)
	if !ir.Holds(p.key.Typ, ir.IsReference) {
		s.Op, s.Name = ir.Builtin, ir.Clone
	}
	return s
}

// slotAccess returns what an access to the key's slot does to the table, once the runtime has put the slot back.
// A value is stored together with its flag, which is the first of the statements that follow.
func (p *part) slotAccess(s *ir.Stmt, following []*ir.Stmt) []*ir.Stmt {
	field := func(s *ir.Stmt) string { return s.Place.Path[0].Field.Name() }
	t := p.Tables[slices.IndexFunc(p.Tables, func(t stage.Table) bool { return field(s) == t.Value || field(s) == t.Present })]
	key := p.keptKey(s)
	access := s.Derive(ir.Lookup, nil, t.Map, key.Dst[0])
	switch {
	case s.Op == ir.Load && field(s) == t.Value:
		access.Dst = s.Dst
	case s.Op == ir.Load:
		access.Dst = []*ir.Var{{Typ: ir.ElemOf(t.Map.Typ)}, s.Dst[0]}
	case field(s) != t.Value || len(following) == 0 || following[0].Op != ir.Store || following[0].Place.Root != s.Place.Root || field(following[0]) != t.Present:
		fail("%s sets a slot's value or its flag without the other", s)
	default:
		access.Op, access.Args = ir.Update, append(access.Args, s.Args[0])
		if present, _ := ir.BoolOf(following[0].Args[0]); !present && !t.Deletes {
			fail("%s deletes from a table that is not put back with its deletions", s)
		} else if !present {
			access.Op, access.Name, access.Args = ir.Builtin, "delete", access.Args[:2]
		}
	}
	p.inSlot[access] = true
	return []*ir.Stmt{key, access}
}

// fold returns the update that folding the values into a reduction stands for. The runtime groups the updates otherwise
// than the script does, so the operation must be the turn's own, and exactly associative.
func (c *checker) fold(p *part, r *stage.Reduction, at *ir.Stmt, values ...ir.Value) (model []*ir.Stmt) {
	defer func() {
		for _, s := range model {
			p.folds[s] = r
		}
	}()
	if at.Origin == nil {
		fail("%s is not something that the turn does", at)
	}
	op, t, target := at.Origin.Shallow(), r.Target.Typ, r.Target
	if r.Operation == stage.Tally {
		target, values = &ir.Place{Kind: ir.Deref, Root: values[0], Typ: t}, values[1:]
	}
	op.Origin, op.Dst, op.Args = at.Origin, nil, append([]ir.Value{target.Root}, values...)
	inPlace, exact := false, false
	switch role := library.RoleOf(op); {
	case p.Kind == stage.Group:
		inPlace, exact = true, role == library.GroupAppend
	case p.Kind == stage.Append:
		exact = role == library.ListAppend
	case r.Operation == stage.Write: // The turn may have had a print here.
		write, _, _ := types.LookupFieldOrMethod(t, false, nil, library.Write)
		op = at.Derive(ir.Call, nil, op.Args...)
		op.Callee = ir.RefTo(write.(*types.Func))
		inPlace, exact = true, library.RoleOf(op) == library.WriteFile
	case r.Operation == stage.Exact:
		inPlace, exact = true, role == library.AddTerm
	case r.Operation == stage.Arithmetic || r.Operation == stage.Tally:
		merged := map[token.Token]token.Token{token.ADD: token.ADD, token.SUB: token.ADD, token.OR: token.OR, token.XOR: token.XOR}
		exact = op.Op == ir.Binary && op.Tok == at.Tok && merged[op.Tok] == r.Tok && ir.Is(t, types.IsInteger) &&
			(r.Tok == token.ADD || r.Operation == stage.Arithmetic && r.Tok != token.ILLEGAL)
	case r.Operation == stage.Extreme:
		exact = op.IsBuiltin("min", "max") && op.Name == r.Name || role == library.Extreme && op.Callee.(*ir.FuncRef).Object == r.Func
	case r.Operation == stage.Concatenate:
		exact = op.IsBuiltin("append") && !op.Spread
	}
	if !exact {
		fail("%s is reduced by an operation that is not its own, or is not associative", at.Origin)
	} else if inPlace {
		return []*ir.Stmt{op}
	}
	load := at.Derive(ir.Load, &ir.Var{Typ: t})
	load.Place, op.Args[0], op.Dst = target, load.Dst[0], []*ir.Var{{Typ: t}}
	store := at.Derive(ir.Store, nil, op.Dst[0])
	if store.Place, store.Origin = target, c.storeOf(at.Origin); target.Kind == ir.Local {
		store.Op, store.Place, store.Dst = ir.Copy, nil, []*ir.Var{r.Target.Root.(*ir.Var)}
	}
	return []*ir.Stmt{load, op, store}
}

// storeOf returns the first statement of the turn that puts the result of op in memory or in a variable of the script's.
func (c *checker) storeOf(op *ir.Stmt) *ir.Stmt {
	var holders []ir.Value
	for s := range ir.All(c.it.Turn.Body) {
		passes := (s.Op == ir.Copy || s.Op == ir.Store) && slices.Contains(holders, s.Args[0])
		if passes && (s.Op == ir.Store || len(c.assigned(s)) > 0) {
			return s
		} else if passes || s == op {
			holders = append(holders, s.Dst[0])
		}
	}
	return nil
}

// onlyFolds proves that a piece touches the script's state only by its folds, each reduction apart from the others.
func (c *checker) onlyFolds(p *part) {
	for _, s := range p.stmts {
		if p.folds[s] == nil && c.lasts(c.model, s) {
			fail("%s runs on every core, but is no fold", s)
		}
		for _, t := range p.stmts {
			if p.folds[s] != nil && p.folds[t] != p.folds[s] && c.conflict(s, t) {
				fail("%s sees a reduction that %s leaves in partials", t, s)
			}
		}
	}
}

// elementsAreApart proves that each row writes only the elements that have its index, and reads no other row's.
func (c *checker) elementsAreApart(p *part) {
	for _, w := range p.stmts {
		if !c.lasts(c.model, w) {
			continue
		} else if !c.atRowIndex(w) {
			fail("%s runs on every core, but is no store to the row's own element", w)
		}
		for _, s := range p.stmts {
			if c.model.points.Overlaps(c.shared(c.model, c.model.effects(w).Writes), c.model.touched(s)) && c.overlapOf(s, w) == anyRows {
				fail("%s may touch what %s writes for another row", s, w)
			}
		}
	}
}

// keysAreApart proves that a piece changes only what belongs to the entry's key:
//
//  1. The tables are distinct, and are touched only through the key's slot.
//  2. All else that it writes was allocated by the loop, and for this entry if that was in this row.
//  3. No operand from outside the piece leads to that memory, so the piece came by it through the slot.
//  4. Two entries of one row share no register, and none of the memory that it writes.
//
// A dense sum has no tables. Open has made sure that its keys pick different memory, so it need only use the key.
func (c *checker) keysAreApart(p *part) {
	x := c.model
	if p.Once {
		c.repeatsDoNothing(p)
	}
	c.entriesAreClosed(p)
	var tables, owned []pointsto.Access
	for _, t := range p.Tables {
		table := pointsto.Accesses(x.pointsTo(t.Map))
		if x.points.Overlaps(tables, table) || !c.fixed(t.Map) {
			fail("one of its tables may be another, or may change from row to row")
		}
		tables = append(tables, table...)
	}
	dense := 0
	for _, s := range p.stmts {
		switch {
		case x.leaves(s) || x.acts(s) || len(c.assigned(s)) > 0:
			fail("%s runs on every core, but its effect belongs to no key", s)
		case p.inSlot[s]:
			continue
		case library.RoleOf(s) == library.AddRow && len(p.Tables) == 0 && dense == 0 && c.source(s.Args[0]) == c.source(p.key):
			dense++
			continue
		case x.points.Overlaps(tables, x.touched(s)):
			fail("%s touches a table other than through its slot", s)
		}
		for _, w := range x.effects(s).Writes {
			maker, loop := x.maker(w), x.LoopOf(c.entryOf(s))
			if maker == nil && !c.it.Loop.Holds(c.it.Program, w.Loc.Object.Site) || maker != nil && loop != nil && p.Cases == nil && !x.Inside(maker, loop) {
				fail("%s writes memory that was not made for its key", s)
			}
		}
		if owned = append(owned, c.shared(x, x.effects(s).Writes)...); p.Cases != nil || p.Relayed {
			owned = append(owned, x.effects(s).Writes...)
		}
	}
	for _, s := range p.stmts {
		for _, v := range s.Uses() {
			outside := len(x.Defs[v]) == 0 || c.partOf[x.Defs[v][0]] != p
			if outside && !p.inSlot[s] && x.points.Overlaps(owned, x.reach(v)) {
				fail("%s may come by another key's memory", s)
			}
		}
	}
}

// entriesAreClosed proves that no register leads from one of a piece's entries to another, nor back from a tail.
func (c *checker) entriesAreClosed(p *part) {
	for _, def := range p.stmts {
		for _, v := range def.Defs() {
			for _, use := range c.model.Uses[v] {
				if c.it.Inputs[v] == nil && !c.isField(v) && c.partOf[use] == p && c.entryOf(use) != c.entryOf(def) {
					fail("%s uses what %s sets for another entry", use, def)
				}
			}
		}
	}
}

// entryOf returns the block that commits the entry for which s runs.
func (c *checker) entryOf(s *ir.Stmt) *ir.Stmt {
	for !c.entries[s] {
		s = c.model.Parent[s]
	}
	return s
}
