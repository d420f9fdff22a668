package normalise

import (
	"cmp"
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// decline leaves to the script's own loop the rows that leave it, report an error or do what a stage cannot.
func (b *builder) decline() *iteration.Refusal {
	b.Bind()
	var first *iteration.Refusal
	var unavoidable []*iteration.Refusal
	cold, inOrder := map[*ir.Stmt]bool{}, slices.ContainsFunc(b.Graph.Stmts, b.writesInOrder)
	for _, s := range b.Graph.Stmts {
		refusal := b.unsupported(s)
		if b.Effects(s).Yields {
			return refusal
		}
		if refusal == nil && s.Mode == ir.Deferred {
			refusal = iteration.Refuse(s.Pos, "it defers a call")
		}
		first = cmp.Or(first, refusal)
		cold[s] = s.Op == ir.Decline || b.decidable(s) && (refusal != nil || b.Leaves(s) || s.Exits)
		if !cold[s] && !inOrder && b.decidable(s) && b.complains(s) {
			b.Complaints[s.Origin], cold[s] = true, !b.keepsComplaints
			b.complained = b.complained || b.Graph.Reaches(s, b.Graph.Exit, nil)
		}
		if refusal != nil && cold[s] && !b.Graph.Reaches(b.Graph.Entry, b.Graph.Exit, s) {
			unavoidable, cold[s] = append(unavoidable, refusal), false
		}
	}
	if !b.keepsComplaints {
		clear(b.Complaints)
	}
	for _, refusal := range unavoidable {
		b.object(refusal)
	}
	before, continues := b.Graph, b.continuing()
	b.Body = b.cutCold(b.Body, cold)
	if len(b.Body) == 0 || !slices.Contains(slices.Collect(ir.All(b.Body)), b.Source.Stmt) || !b.reaches([]*ir.Stmt{before.Entry},
		func(s *ir.Stmt) bool { return cold[s] }, func(s *ir.Stmt) bool { return s == before.Exit }) {
		if first == nil {
			first = &iteration.Refusal{Reason: "no row gets through it without leaving it or reporting an error"}
		}
		return first
	}
	b.Body = simplify.Jumps(b.Body)
	if b.Graph = ir.NewGraph(b.Body); !ir.Any(b.Body, b.Leaves) {
		b.Body = ir.Delete(b.Body, func(s *ir.Stmt) bool { return b.kept[s] })
	}
	b.Tidy()
	b.forward()
	b.noteDeclined(before, continues) // Only now: a cut path may have been the only way to a later branch.
	b.Bind()
	for _, s := range b.Graph.Stmts {
		if refusal := b.unsupported(s); refusal != nil {
			b.object(refusal)
		}
	}
	return nil
}

// unsupported returns why a stage cannot hold s, or nil.
func (b *builder) unsupported(s *ir.Stmt) *iteration.Refusal {
	e, now := b.Effects(s), s.Shallow()
	now.Mode = ir.Now
	switch {
	case e.Yields:
		return iteration.Refuse(s.Pos, "it is the loop of an iterator, whose caller may do anything with each row")
	case s.Op == ir.Row && s.RowOp != ir.RowFormat && s.RowOp != ir.RowOpen && b.Stmts[s] == iteration.State:
		return b.Why[s]
	case (s.Op == ir.Decline || library.RoleOf(s).Declines()) && b.Stmts[s] == iteration.State:
		b.needed.keepsSentinels = b.keepsSentinels || b.lapses()
		return b.Why[s]
	case s.Mode == ir.Deferred && !b.defersInPlace(s) || wasDeferred(s) && e.World:
		return iteration.Refuse(s.Pos, "it defers a call")
	case s.Mode == ir.Spawned:
		return iteration.Refuse(s.Pos, "it starts a goroutine")
	case !b.CanEmit(now) && s.Op == ir.Closure:
		return iteration.Refuse(s.Pos, "this function literal cannot be written anywhere else")
	case !b.CanEmit(now):
		return iteration.Refuse(s.Pos, "%s cannot be written anywhere else", b.Spell(s))
	case e.Caller && s.From != nil:
		b.needed.keepsCallers = true
		return iteration.Refuse(s.Pos, "%s looks at its callers", b.Spell(s))
	case b.touchesReader(e):
		return iteration.Refuse(s.Pos, "%s uses the reader while it is ahead", b.Spell(s))
	}
	return nil
}

// defersInPlace reports whether the ordered commit, which stands in the loop's own function, can defer the call s.
// Its operands must outlast the chunk. Strings are cloned for that, but nothing else that prepare has made.
func (b *builder) defersInPlace(s *ir.Stmt) bool {
	return s.From == nil && s.Op == ir.Call && !slices.ContainsFunc(s.Uses(), func(v *ir.Var) bool {
		return b.TimeOf(v) == iteration.Row && ir.IsSlice(v.Typ)
	})
}

func (b *builder) touchesReader(e *pointsto.Effects) bool {
	return slices.ContainsFunc(slices.Concat(e.Reads, e.Writes), func(a pointsto.Access) bool {
		return b.Points.Overlaps([]pointsto.Access{a}, b.reader) && !(closes(a.Site) && len(b.Points.Own(a.Site).Writes) == 0)
	})
}

// decidable reports whether prepare can tell that a row reaches s, or at least that it has failed in some way.
func (b *builder) decidable(s *ir.Stmt) bool {
	if loop := b.Graph.LoopOf(s); loop != nil && b.Stmts[loop] == iteration.State {
		return false
	}
	if !b.Speculated(s) {
		return true
	}
	for child := s; b.Graph.Parent[child] != nil; child = b.Graph.Parent[child] {
		parent := b.Graph.Parent[child]
		if b.Stmts[parent] == iteration.State || len(b.Regions(child)) != len(b.Regions(s)) {
			break
		}
		if b.failed(parent, child) && len(b.Regions(parent)) == len(b.Regions(s)) {
			return true
		}
	}
	return false
}

// failed reports whether child stands in the branch of parent in which an error is not nil.
func (b *builder) failed(parent, child *ir.Stmt) bool {
	if parent.Op != ir.If {
		return false
	}
	test := b.Graph.Def(parent.Args[0])
	return test != nil && test.Op == ir.Binary && ir.IsError(test.Args[0].Type()) && slices.ContainsFunc(test.Args, ir.IsZero) &&
		(test.Tok == token.NEQ) != b.Graph.InElse(child)
}

// complains reports whether s reports a bad row: it acts outside the program after an error,
// or it logs and the row is then skipped.
func (b *builder) complains(s *ir.Stmt) bool {
	parent, e := b.Graph.Parent[s], b.Effects(s)
	if parent == nil || parent.Op != ir.If || !e.World || b.TimeOf(parent.Args[0]) != iteration.Row {
		return false
	}
	list := parent.Body
	if b.Graph.InElse(s) {
		list = parent.Else
	}
	return b.failed(parent, s) || e.Logs && simplify.Ends(list)
}

// writesInOrder reports whether s is output that good rows commit one by one. A complaint can then join it at no cost.
// Prints to a file are not such, since a chunk's are joined.
func (b *builder) writesInOrder(s *ir.Stmt) bool {
	if !b.Effects(s).World || s.Exits || s.Mode != ir.Now || b.Speculated(s) && b.Effects(s).Logs || b.unsupported(s) != nil || !b.Graph.Reaches(s, b.Graph.Exit, nil) {
		return false
	}
	for child := s; b.Graph.Parent[child] != nil; child = b.Graph.Parent[child] {
		if b.failed(b.Graph.Parent[child], child) {
			return false
		}
	}
	toFile := func(l *pointsto.Loc) bool {
		t := l.Object.Dynamic()
		return l.Object.Kind == pointsto.Box && ir.NamedOf(t) != nil && library.File.IsType(ir.NamedOf(t))
	}
	role := library.RoleOf(s)
	return !b.complains(s) && role != library.Print && role != library.WriteFile && !(role == library.Fprint && slices.ContainsFunc(b.PointsTo(s.Args[0]), toFile))
}

// cutCold ends each list with a Decline at the first statement from which every path leads to a cold one.
func (b *builder) cutCold(list []*ir.Stmt, cold map[*ir.Stmt]bool) []*ir.Stmt {
	warm := func(s *ir.Stmt) bool {
		return s == b.Graph.Exit || !cold[s] && s.Ends() && (s.Op != ir.Break || b.Leaves(s))
	}
	isCold := func(s *ir.Stmt) bool { return cold[s] }
	for i, s := range list {
		if !b.reaches([]*ir.Stmt{b.Graph.Foresee(s, map[ir.Value]bool{}, isCold)}, isCold, warm) && (b.decidable(s) || cold[s]) {
			decline := s.Derive(ir.Decline, nil)
			b.reaches([]*ir.Stmt{s}, func(t *ir.Stmt) bool { return cold[t] }, func(t *ir.Stmt) bool {
				if cold[t] {
					decline.Pos = t.Pos
				}
				return cold[t]
			})
			return append(list[:i:i], decline)
		}
		s.Body, s.Else = b.cutCold(s.Body, cold), b.cutCold(s.Else, cold)
	}
	return list
}

// continuing returns the effects of the statements after which the loop may take another row, and notes what the others write.
func (b *builder) continuing() map[*ir.Stmt]*pointsto.Effects {
	continues := map[*ir.Stmt]*pointsto.Effects{}
	for _, s := range b.Graph.Stmts {
		if b.Graph.Reaches(s, b.Graph.Exit, nil) {
			continues[s] = b.Effects(s)
		} else {
			b.Leaving = append(b.Leaving, b.Shared(b.Effects(s).Writes)...)
		}
	}
	return continues
}

// noteDeclined records what the statements that are gone may change before the loop takes another row.
func (b *builder) noteDeclined(before *ir.Graph, continues map[*ir.Stmt]*pointsto.Effects) {
	after := ir.NewGraph(b.Body)
	for _, s := range before.Stmts {
		e := continues[s]
		if e == nil || after.Has(s) {
			continue
		}
		b.Declined = append(b.Declined, b.Shared(e.Writes)...)
		if b.Meets(s) {
			b.Declined = append(b.Declined, b.Beside.Writes...)
		}
		for _, v := range s.Defs() {
			if in := b.Inputs[v]; in != nil {
				in.Written = true
			}
		}
	}
}
