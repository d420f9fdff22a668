package normalise

import (
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// A loop that asks in each turn whether its context has been cancelled could leave at any row, which would put all its
// state in order. But unless the loop itself brings a cancellation about, nothing says between which two rows that falls.
// So the iteration assumes that there is none, the runtime asks before each chunk, and the script's own loop then sees it:
// just as if it had come a little later.
//
//	if err := ctx.Err(); err != nil { return err }        (nothing)  ...until ctx.Err() != nil

// assumeUncancelled folds away the polls of fixed contexts, and notes the tests that the runtime must make in their place.
func (b *builder) assumeUncancelled() *iteration.Refusal {
	if b.keepsPolls || !slices.ContainsFunc(b.Graph.Stmts, func(s *ir.Stmt) bool { return s.IsBuiltin(ir.TryReceive) || b.asks(s, library.Cancelled) }) {
		return nil
	}
	b.Bind()
	before, continues := b.Graph, b.continuing()
	replaced := map[*ir.Stmt][]*ir.Stmt{}
	for _, s := range b.Graph.Stmts {
		var test []*ir.Stmt
		done := b.doneCall(s)
		switch {
		case b.inLongLoop(s):
			continue
		case b.asks(s, library.Cancelled) && b.spellFixed(s.Args[0], &test):
			asked := s.Shallow()
			asked.Dst = []*ir.Var{{Typ: types.Universe.Lookup("error").Type()}}
			test = append(append(test, asked), comparison(s, token.NEQ, asked.Dst[0], ir.Zero(asked.Dst[0].Typ)).Stmts...)
		case done != nil && b.spellFixed(done.Args[0], &test):
			test, replaced[done] = append(test, done.Shallow(), s.Shallow()), nil
		case s.IsBuiltin(ir.TryReceive) && b.isDoneChannel(s.Args[0]) && b.spellFixed(s.Args[0], &test):
			test = append(test, s.Shallow())
		default:
			continue
		}
		b.Cancels = append(b.Cancels, iteration.Test{Stmts: test, Cond: test[len(test)-1].Dst[0], Want: true})
		replaced[s] = nil
		for _, v := range s.Dst {
			var uncancelled ir.Value = ir.Bool(false)
			if s.Op == ir.Call {
				uncancelled = ir.Zero(v.Typ)
			}
			replaced[s] = append(replaced[s], s.Derive(ir.Copy, v, uncancelled))
		}
	}
	maps.DeleteFunc(continues, func(s *ir.Stmt, _ *pointsto.Effects) bool { _, gone := replaced[s]; return gone })
	b.Body = ir.Replace(b.Body, replaced)
	b.Tidy()
	b.forward()
	b.noteDeclined(before, continues)
	return nil
}

// inLongLoop reports whether s is in an inner loop that is not sure to be short. A poll may be all that ends that.
func (b *builder) inLongLoop(s *ir.Stmt) bool {
	loop := b.Graph.LoopOf(s)
	return loop != nil && (!b.Code().OwnBound(loop).Sure() || b.inLongLoop(loop))
}

// asks reports whether s calls what has the role, on a context that a library made.
func (b *builder) asks(s *ir.Stmt, role library.Role) bool {
	site := b.Site(s)
	return s.Op == ir.Call && s.Mode == ir.Now && len(s.Args) == 1 && calls(site, role) && len(site.Callees()) == 0 && b.Effects(s).Opaque.Stmt == nil
}

// doneCall returns the call that gives s, and nothing else, the channel that it polls; or nil.
func (b *builder) doneCall(s *ir.Stmt) *ir.Stmt {
	if !s.IsBuiltin(ir.TryReceive) {
		return nil
	}
	if def := b.Graph.Def(s.Args[0]); def != nil && b.asks(def, library.Done) && len(b.Graph.Uses[def.Dst[0]]) == 1 {
		return def
	}
	return nil
}

// isDoneChannel reports whether v is surely the channel of a context that a library made. Nothing is ever sent on one.
func (b *builder) isDoneChannel(v ir.Value) bool {
	locs := b.PointsTo(v)
	return len(locs) > 0 && !slices.ContainsFunc(locs, func(l *pointsto.Loc) bool {
		site := l.Object.Site
		return site.Frame == nil || l.Object.IsOpaque() || !calls(site, library.Done) || len(site.Callees()) > 0
	})
}

// spellFixed reports whether v is the same for every row, and is one of the script's variables or a field of one.
// It adds the loads that give v to stmts.
func (b *builder) spellFixed(value ir.Value, stmts *[]*ir.Stmt) bool {
	v, ok := value.(*ir.Var)
	if !ok || b.TimeOf(v) != iteration.Fixed {
		return false
	} else if b.Outer(v) {
		return v.Global || b.Inputs[v].Object != nil
	}
	def := b.Graph.Def(v)
	if def == nil || def.Op != ir.Load && !simplify.Quiet(def) || len(def.Uses()) != 1 || !b.CanEmit(def) || !b.spellFixed(def.Uses()[0], stmts) {
		return false
	}
	*stmts = append(*stmts, def.Shallow())
	return true
}

// needsPolls reports whether the assumption cannot be made of the finished iteration. If that may cancel a context, or hand
// over to a goroutine that does, the script would stop at a row of its own choosing. If it still asks a context, it could
// see a cancellation that the polls have missed. If it sleeps, a chunk may take any time.
func (b *builder) needsPolls() bool {
	for site := range b.Points.Sites() {
		if b.Points.Own(site).Syncs || slices.Contains(site.Library(), library.DynamicAction()) ||
			calls(site, library.Cancelled) || calls(site, library.Done) || calls(site, library.Sleep) {
			return true
		}
	}
	return false
}
