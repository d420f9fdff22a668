package normalise

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A helper that opens a file usually defers closing it. To be inlined, it makes its deferred calls before each return:
//
//	defer f.Close()                  t = f
//	if packed { defer z.Close() }    if packed { u = z; armed = true }
//	return n                         if armed { u.Close() }; t.Close(); return n
//
// A panic in the commit then skips them. That cannot be seen if they touch only the row's own memory, as closing a
// file does once that is read ahead.

// withoutDefers returns a copy of fn that makes its deferred calls itself, or nil.
func (b *builder) withoutDefers(fn *ir.Func) *ir.Func {
	copier, plain := ir.NewCopier(), *fn
	for _, v := range slices.Concat(fn.Params, fn.Free) {
		copier.Vars[v] = v
	}
	plain.Body, plain.HasDefer = copier.List(fn.Body), false
	if len(fn.Results) == 0 {
		plain.Body = append(plain.Body, &ir.Stmt{Op: ir.Return})
	}
	g := ir.NewGraph(plain.Body)
	replaced, atReturn := map[*ir.Stmt][]*ir.Stmt{}, map[*ir.Stmt][]*ir.Stmt{}
	var start []*ir.Stmt
	for _, s := range g.Stmts {
		if s.Mode != ir.Deferred {
			continue
		} else if s.Op != ir.Call || g.LoopOf(s) != nil {
			return nil
		}
		armed, call := &ir.Var{Name: "deferred", Typ: types.Typ[types.Bool]}, s.Shallow()
		call.Mode = ir.Now
		start, replaced[s] = append(start, s.Derive(ir.Copy, armed, ir.Bool(false))), []*ir.Stmt{s.Derive(ir.Copy, armed, ir.Bool(true))}
		for _, operand := range call.Operands() {
			if v, ok := (*operand).(*ir.Var); ok {
				saved := &ir.Var{Name: v.Name, Typ: v.Typ}
				start, replaced[s] = append(start, s.Derive(ir.Copy, saved, ir.Zero(v.Typ))), append(replaced[s], s.Derive(ir.Copy, saved, v))
				*operand = saved
			}
		}
		for _, exit := range g.Stmts {
			if exit.Op != ir.Return || !g.Reaches(s, exit, nil) {
				continue
			}
			run := withResults(call)
			if !g.Dominates(s, exit) {
				test := s.Derive(ir.If, nil, armed)
				test.Body, run = []*ir.Stmt{run}, test
			}
			atReturn[exit] = slices.Insert(atReturn[exit], 0, run)
		}
	}
	plain.Body = append(start, ir.Rewrite(plain.Body, func(s *ir.Stmt) []*ir.Stmt {
		if replaced[s] != nil {
			return replaced[s]
		} else if atReturn[s] == nil {
			return []*ir.Stmt{s}
		}
		// A deferred call may set a named result, so those are read afterwards. It cannot change any other.
		var before, after []*ir.Stmt
		for i, v := range s.Args {
			s.Args[i] = &ir.Var{Typ: v.Type()}
			if def := g.Def(v); def != nil && loadsResult(def, fn) {
				load := def.Shallow()
				load.Dst[0], after = s.Args[i].(*ir.Var), append(after, load)
			} else {
				before = append(before, s.Derive(ir.Copy, s.Args[i].(*ir.Var), v))
			}
		}
		return slices.Concat(before, atReturn[s], after, []*ir.Stmt{s})
	})...)
	return &plain
}

// withResults returns a copy of a call that has registers of its own for its results.
func withResults(call *ir.Stmt) *ir.Stmt {
	c := call.Shallow()
	for i, v := range c.Dst {
		c.Dst[i] = &ir.Var{Typ: v.Typ}
	}
	return c
}

// loadsResult reports whether s reads a named result of fn itself.
func loadsResult(s *ir.Stmt, fn *ir.Func) bool {
	if s.Op != ir.Load {
		return false
	}
	cell, _ := s.Place.Root.(*ir.Var)
	return cell != nil && cell.Cell && cell.Object != nil && cell.Object.Kind() == types.ResultVar && !slices.Contains(fn.Free, cell)
}

// defersOnlyCloses reports whether what a helper defers, on any path, only changes the row's own memory and closes
// its readers. It may also report that one has failed to close, since such a row is declined.
func (b *builder) defersOnlyCloses(helper *pointsto.Frame) bool {
	for site := range b.Points.Sites() {
		if under := site.Under(helper); under == nil || under.Mode != ir.Deferred || b.reportsClose(site, helper) {
			continue
		}
		e := b.Points.Own(site)
		if e.World && !closes(site) || e.Exits || e.Recovers || site.Stmt.Exits || site.Stmt.IsLoop() || site.Frame.Recursive || len(b.Shared(e.Writes)) > 0 {
			return false
		}
	}
	return true
}

// reportsClose reports whether site, in a function that the helper defers, runs just when closing a file has failed.
// If it would do so after a panic, it does so without one too.
func (b *builder) reportsClose(site pointsto.Site, helper *pointsto.Frame) bool {
	g := b.Program.Graph(site.Frame.Func)
	branch := g.Parent[site.Stmt]
	if site.Frame.Caller.Frame != helper || branch == nil || branch.Op != ir.If || g.InElse(site.Stmt) || g.Reaches(g.Entry, g.Exit, branch) ||
		slices.ContainsFunc(g.Stmts, func(s *ir.Stmt) bool { return s.Op == ir.Return && g.Before(s, site.Stmt) }) {
		return false
	}
	test := g.Def(branch.Args[0])
	if test == nil || test.Tok != token.NEQ || !ir.IsZero(test.Args[1]) {
		return false
	}
	def := g.Def(test.Args[0])
	for def != nil && def.Op == ir.Copy {
		def = g.Def(def.Args[0])
	}
	return def != nil && library.RoleOf(def) == library.Close && library.File.IsType(ir.ElemOf(def.Args[0].Type()))
}

// wasDeferred reports whether s is part of what an inlined helper had deferred.
func wasDeferred(s *ir.Stmt) bool {
	for ; s.From != nil; s = s.From {
		if _, deferred := s.Source.(*ast.DeferStmt); deferred {
			return true
		}
	}
	return false
}
