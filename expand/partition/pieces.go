package partition

import (
	"cmp"
	"go/ast"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A piece is a stage.Piece while its statements are still in the iteration.
type piece struct {
	*stage.Piece
	stmts  []*ir.Stmt
	entry  *ir.Stmt   // prepare adds an entry just before this
	checks []*ir.Stmt // statements whose panics prepare must foresee
	folds  []fold
	pairs  []iteration.Pair
	waits  map[*ir.Stmt]stage.Wait

	key   ir.Value          // of a keyed piece
	cases []*piece          // of one with several keys; they share its stage.Piece, and stand in its place once it is classified
	tail  map[*ir.Stmt]bool // its statements that run later, in row order
	relay *piece            // those statements, if they are keyed too

	rank   *ir.Var  // of a sieve: the row's value,
	ranked *ir.Stmt // and the first statement that compares it
}

func (e *expander) newPiece(stmts []*ir.Stmt) *piece {
	slices.SortFunc(stmts, func(a, b *ir.Stmt) int {
		if e.Graph.Before(a, b) {
			return -1
		}
		return 1
	})
	return &piece{Piece: &stage.Piece{}, stmts: stmts, entry: e.Graph.First(stmts)}
}

// divide splits the commit into independent pieces, and finds the best kind for each.
func (e *expander) divide() {
	e.pieces = nil
	var ordered []*piece
	for _, stmts := range e.components() {
		p := e.newPiece(stmts)
		if p.Why = e.classify(p); p.Why != nil {
			ordered = append(ordered, p)
		} else if p.cases != nil {
			e.pieces = append(e.pieces, p.cases...)
		} else if i := slices.IndexFunc(e.pieces, func(q *piece) bool { return e.joinable(p, q) }); i >= 0 {
			e.pieces[i] = e.join(e.pieces[i], p)
		} else {
			e.pieces = append(e.pieces, p)
		}
	}
	if len(ordered) > 0 {
		e.order(ordered)
	}
	for _, p := range e.pieces {
		p.Outputs = e.outputs(p)
		if p.State = e.stateNames(p, slices.DeleteFunc(e.stmtsOf(p), func(s *ir.Stmt) bool { return p.tail[s] })); p.Key == nil {
			continue
		} else if key := e.SpellValue(cmp.Or(p.key, p.Key)); p.KeyText == "" || len(p.Tables) == 0 {
			p.KeyText = key
		} else if !slices.Contains(strings.Split(p.KeyText, " or "), key) {
			p.KeyText += " or " + key
		}
	}
}

// stmtsOf returns the statements of a piece and of the other cases of its stage.Piece.
func (e *expander) stmtsOf(p *piece) []*ir.Stmt {
	var stmts []*ir.Stmt
	for _, q := range e.pieces {
		if q.Piece == p.Piece {
			stmts = append(stmts, q.stmts...)
		}
	}
	return stmts
}

func (e *expander) outputs(p *piece) bool {
	return slices.ContainsFunc(e.stmtsOf(p), func(s *ir.Stmt) bool { return e.Effects(s).World })
}

// order makes one piece of all the ordered ones, and of every other that must not run ahead of them.
func (e *expander) order(ordered []*piece) {
	var stmts []*ir.Stmt
	for _, p := range ordered {
		stmts = append(stmts, p.stmts...)
	}
	why := ordered[0].Why
	stops := slices.DeleteFunc(slices.Clone(stmts), func(s *ir.Stmt) bool { return !e.Leaves(s) && !e.Meets(s) && !e.MayInterrupt(s) })
	panics := slices.ContainsFunc(stmts, func(s *ir.Stmt) bool { return e.MayPanic(s) })
	if len(stops) > 0 {
		why = e.Why[stops[0]]
	}
	e.stage.Guarded = panics && e.Watched
	e.pieces = slices.DeleteFunc(slices.Clone(e.pieces), func(p *piece) bool {
		joins := slices.ContainsFunc(stops, func(s *ir.Stmt) bool { return !e.outruns(p, s) }) ||
			panics && (e.seenAfterPanic(p) || e.outputs(p)) && !e.counts(p) // Nothing can see a register after a panic.
		if joins {
			stmts = append(stmts, p.stmts...)
		}
		return joins
	})
	p := e.newPiece(stmts)
	p.Why = why
	for _, q := range ordered {
		p.Why = p.Why.With(q.Why.All())
	}
	e.pieces = append(e.pieces, e.reportsOf(p)...)
}

// seenAfterPanic reports whether the script may run code that can tell how many rows p has committed, once a panic has begun.
func (e *expander) seenAfterPanic(p *piece) bool {
	return e.Resumes || slices.ContainsFunc(e.stmtsOf(p), func(s *ir.Stmt) bool { return e.Points.Conflict(&e.Program.Deferred, e.Effects(s)) })
}

// mayStop reports whether s, if it is committed, may leave the loop or the stage, defer a call, or let unknown code or another
// goroutine run.
func (e *expander) mayStop(s *ir.Stmt) bool {
	return e.Leaves(s) || e.Meets(s) || e.MayInterrupt(s) || s.Mode != ir.Now || e.Effects(s).Opaque.Stmt != nil
}

// components groups the commit's statements by dependence.
func (e *expander) components() [][]*ir.Stmt {
	var sets ir.Sets[*ir.Stmt]
	stmts := slices.DeleteFunc(slices.Clone(e.Graph.Stmts), func(s *ir.Stmt) bool { return !e.committed(s) })
	e.joinByFlow(stmts, &sets, func(*ir.Var) bool { return true })
	for i, s := range stmts {
		for _, t := range stmts[:i] {
			if a, b := e.Effects(s), e.Effects(t); a.World && b.World || e.Points.Conflict(a, b) {
				sets.Join(t, s)
			}
		}
	}
	var out [][]*ir.Stmt
	index := map[*ir.Stmt]int{}
	for _, s := range stmts {
		root := sets.Find(s)
		if _, ok := index[root]; !ok {
			index[root], out = len(out), append(out, nil)
		}
		out[index[root]] = append(out[index[root]], s)
	}
	return out
}

// joinByFlow joins the statements that control one another, or share a register of the commit's for which counts holds.
func (e *expander) joinByFlow(stmts []*ir.Stmt, sets *ir.Sets[*ir.Stmt], counts func(*ir.Var) bool) {
	first := map[*ir.Var]*ir.Stmt{}
	for i, s := range stmts {
		for _, v := range slices.Concat(s.Uses(), s.Dst) {
			if e.TimeOf(v) != iteration.State || !counts(v) {
				continue
			}
			if first[v] == nil {
				first[v] = s
			}
			sets.Join(first[v], s)
		}
		for _, r := range e.Regions(s) {
			sets.Join(e.Controller(r), s)
		}
		if loop := e.Graph.LoopOf(s); loop != nil && e.committed(loop) {
			sets.Join(loop, s)
		}
		for _, t := range stmts[:i] {
			if s.Op == ir.Break && s.Target == t.Target {
				sets.Join(t, s)
			}
		}
	}
}

// classify gives p the best kind that is exact. If that is Ordered, it says why.
func (e *expander) classify(p *piece) *iteration.Refusal {
	attempt := func(kinds ...func(*piece) bool) bool {
		return slices.ContainsFunc(kinds, func(is func(*piece) bool) bool {
			trial := e.newPiece(p.stmts)
			ok := is(trial)
			if ok {
				*p = *trial
			}
			return ok
		})
	}
	if attempt(e.asGroup, e.asDense, e.asReduction) {
		return nil
	}
	why := e.asApart(p)
	// The last three hold addresses, or pass entries between lanes, which cannot be done from another process.
	if why == nil || attempt(e.asSieve, e.asLatest) || !e.Program.Cluster && attempt(e.asTally, e.asSet, e.asKeyedWithTail) {
		return nil
	}
	return why
}

// asApart recognises a piece that needs no order at all between keys, or between rows.
func (e *expander) asApart(p *piece) *iteration.Refusal {
	for _, s := range p.stmts {
		if effects := e.Effects(s); e.Leaves(s) || effects.World || effects.Exits || s.Exits {
			return e.Why[s]
		}
		for _, v := range slices.Concat(s.Defs(), s.Uses()) {
			if !e.carried(v) {
				continue
			}
			if ir.IsFloat(v.Typ) {
				return iteration.RefuseState(s.Pos, "the float %s depends on the order of the rows", e.SpellValue(v))
			}
			return iteration.RefuseState(s.Pos, "%s is carried from row to row", e.SpellValue(v))
		}
	}
	if slices.ContainsFunc(p.stmts, func(s *ir.Stmt) bool { return s.Op == ir.Update && e.TimeOf(s.Args[0]) == iteration.Fixed }) {
		return e.asKeyed(p)
	}
	if i := slices.IndexFunc(p.stmts, isNumber); i >= 0 {
		return iteration.RefuseState(p.stmts[i].Pos, "%s is carried from row to row", e.SpellValue(p.stmts[i].Dst[0]))
	}
	return e.asScatter(p)
}

// joinable reports whether two pieces can share their entries.
func (e *expander) joinable(p, q *piece) bool {
	if p.Kind != q.Kind || e.counts(p) || e.counts(q) || e.Graph.LoopOf(p.entry) != e.Graph.LoopOf(q.entry) {
		return false
	}
	if p.Kind == stage.Keyed {
		return len(p.Tables) > 0 && len(q.Tables) > 0 && len(p.tail)+len(q.tail) == 0 && len(q.stmts) == len(e.stmtsOf(q)) &&
			p.Key == q.Key && e.keyReady(p.Key, e.Graph.First(slices.Concat(p.stmts, q.stmts)))
	}
	return p.Kind == stage.Reduce || p.Kind == stage.Scatter
}

func (e *expander) join(p, q *piece) *piece {
	r := e.newPiece(slices.Concat(p.stmts, q.stmts))
	r.Kind, r.Key, r.Tables, r.Reductions = p.Kind, p.Key, slices.Concat(p.Tables, q.Tables), slices.Concat(p.Reductions, q.Reductions)
	r.key = p.key
	r.checks, r.folds, r.pairs = slices.Concat(p.checks, q.checks), slices.Concat(p.folds, q.folds), slices.Concat(p.pairs, q.pairs)
	return r
}

// stateNames returns the script's names for what some statements of a piece change.
func (e *expander) stateNames(p *piece, stmts []*ir.Stmt) []string {
	var names []string
	add := func(name string) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, s := range stmts {
		effects := e.Effects(s)
		switch {
		case effects.World:
			add("output")
		case len(s.Defs()) > 0 && e.Inputs[s.Defs()[0]] != nil:
			add(e.SpellValue(s.Defs()[0]))
		case library.RoleOf(s) == library.AddRow:
			add(e.changed(s))
		case len(e.Shared(effects.Writes)) == 0 || s.IsBuiltin("append"):
		case s.Op == ir.Store || s.Op == ir.Update:
			if root := s.Uses()[0]; p.Kind != stage.Keyed || e.TimeOf(root) == iteration.Fixed {
				add(e.changed(s))
			}
		default:
			add(iteration.Variable(e.SpellMemory(s, e.Shared(effects.Writes)[0])))
		}
	}
	return names
}

// changed returns the variable or field that an assignment changes, without any index.
func (e *expander) changed(s *ir.Stmt) string {
	var target ast.Expr
	switch source := s.Source.(type) {
	case *ast.IncDecStmt:
		target = source.X
	case *ast.AssignStmt:
		if len(source.Lhs) == 1 {
			target = source.Lhs[0]
		}
	}
	if target == nil {
		return e.SpellValue(s.Uses()[0])
	}
	for part := target; ; {
		switch x := ast.Unparen(part).(type) {
		case *ast.IndexExpr:
			target, part = x.X, x.X
		case *ast.SelectorExpr:
			part = x.X
		case *ast.StarExpr:
			part = x.X
		default:
			return cmp.Or(e.Program.Script.Spell(target), e.SpellValue(s.Uses()[0]))
		}
	}
}
