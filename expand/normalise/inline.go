package normalise

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// These limits keep the analysis quick and the generated code readable.
const (
	inlineRounds  = 8
	inlineSize    = 400
	iterationSize = 1500
)

// inline puts in place of each call that mixes row work with state, exits or views of the row the body of its helper.
func (b *builder) inline() *iteration.Refusal {
	for range inlineRounds {
		if len(b.Graph.Stmts) > iterationSize {
			return &iteration.Refusal{Reason: "its body is too large to analyse"}
		}
		b.checkOrder()
		changed := false
		b.Body = ir.Rewrite(b.Body, func(s *ir.Stmt) []*ir.Stmt {
			if s.Op == ir.Call && s.Mode == ir.Now && !s.Exits && b.worthInlining(s) {
				if body := b.expandCall(s); body != nil {
					changed = true
					return body
				}
			}
			return []*ir.Stmt{s}
		})
		if !changed {
			return nil
		}
		b.Tidy()
	}
	b.checkOrder()
	return nil
}

// checkOrder refuses a statement whose meaning depends on whether a read comes before or after a call,
// which the language leaves to the compiler.
func (b *builder) checkOrder() {
	for _, read := range b.Graph.Stmts {
		if !read.Early {
			continue
		}
		for _, call := range b.Graph.Stmts {
			if call.Source == read.Source && call.From == read.From && call.Pos > read.Pos && b.Graph.Before(call, read) &&
				b.Points.Overlaps(b.Effects(read).Reads, b.Effects(call).Writes) && !b.indexedBy(read, call) {
				b.object(iteration.Refuse(read.Pos, "Go does not say whether %s is read before or after %s changes it", b.Spell(read), b.Spell(call)))
			}
		}
	}
}

// indexedBy reports whether read gives a slice only to be indexed by the result of call, as in `list[add(name)]`.
// Go's compiler makes that call first, as the lowered form does; a script that grows the list there relies on it.
func (b *builder) indexedBy(read, call *ir.Stmt) bool {
	return read.Op == ir.Load && len(call.Dst) == 1 && !slices.ContainsFunc(b.Graph.Uses[read.Dst[0]], func(use *ir.Stmt) bool {
		return use.Place == nil || use.Place.Kind != ir.Elem || use.Place.Root != ir.Value(read.Dst[0]) || use.Place.Index != ir.Value(call.Dst[0])
	})
}

func (b *builder) worthInlining(s *ir.Stmt) bool {
	site := b.Site(s)
	if len(site.Callees()) != 1 || len(site.Library()) > 0 || site.Callees()[0].Recursive {
		return false
	}
	e := b.Effects(s)
	if e.Caller && b.keepsCallers {
		return false
	}
	if e.World || e.Exits || len(b.Shared(e.Writes)) > 0 || b.Points.Overlaps(b.Shared(e.Reads), b.Points.Summary(b.Points.Root).Writes) {
		return true
	}
	if f := site.Callees()[0]; b.eager && b.a.multiplies(f, f.Func.Body, 0) && !b.IsProduct(s) {
		return true
	}
	if b.IsProduct(s) {
		return false
	}
	return b.startsState(s) || b.updates(s) && onlyPicks(site.Callees()[0].Func) || b.Code().CallBound(s).Ending == analysis.Finite || slices.ContainsFunc(s.Args, func(v ir.Value) bool {
		t := v.Type()
		if ir.IsSlice(t) {
			t = ir.ElemOf(t)
		}
		_, isConstant := v.(*ir.Const)
		return !isConstant && (ir.IsString(t) || t.Underlying() == types.Typ[types.Byte] && ir.IsSlice(v.Type()))
	})
}

// startsState reports whether a call makes or fills memory of which later turns change an older instance, as when it
// starts a new key's entry. Only its statements can show that those changes are safe.
func (b *builder) startsState(s *ir.Stmt) bool {
	own := b.Effects(s).Writes
	for _, v := range s.Dst {
		own = slices.Concat(own, b.Private(pointsto.Accesses(b.PointsTo(v))))
	}
	return len(own) > 0 && slices.ContainsFunc(b.Shared(b.Points.Summary(b.Points.Root).Writes), func(w pointsto.Access) bool {
		made := w.Loc.Object.Site.Stmt
		return made != nil && made.Op == ir.New && slices.ContainsFunc(own, func(a pointsto.Access) bool {
			return a.Loc.Object.Site.Stmt != nil && a.Loc.Object.Site.Stmt.Op == ir.New && a.Loc.Object.Site.Stmt.Pos == made.Pos
		})
	})
}

// expandCall returns the statements that do what s does, or nil.
func (b *builder) expandCall(s *ir.Stmt) []*ir.Stmt {
	fn := b.Site(s).Callees()[0].Func
	plain := fn
	if fn.HasDefer && !fn.HasGoto && b.opensDuring(s) && b.defersOnlyCloses(b.Site(s).Callees()[0]) {
		plain, b.needed.keepsFiles = cmp.Or(b.withoutDefers(fn), fn), true
	}
	if !b.CanCopy(plain) || len(b.Program.Graph(fn).Stmts) > inlineSize || b.Effects(s).Opaque.Stmt == s ||
		fn.Syntax != nil && b.Program.Directives.Covers(directive.Serial, fn.Syntax.Pos()) {
		return nil
	}
	args := slices.Clone(s.Args)
	var before []*ir.Stmt
	var captured []ir.Value
	switch callee := s.Callee.(type) {
	case *ir.Var:
		var ok bool
		if captured, ok = b.captured(callee, fn); !ok {
			return nil
		}
		if len(fn.Free) == 0 && !simplify.NonNil(b.Graph, callee) {
			before = failIfNil(s, callee)
		}
	case nil: // A method of an interface that holds only one type.
		if fn.Object != nil || ir.NamedOf(fn.Params[0].Typ) == nil || !b.Program.Owns(ir.NamedOf(fn.Params[0].Typ).Obj().Pkg()) {
			return nil
		}
		// The assertion would panic in other words than the call. On a value that never changes, it runs before any row.
		if v, _ := args[0].(*ir.Var); v != nil && len(b.Graph.Defs[v]) > 0 {
			before = failIfNil(s, v)
		}
		before = append(before, s.Derive(ir.Assert, &ir.Var{Typ: fn.Params[0].Typ}, args[0]))
		args[0] = before[len(before)-1].Dst[0]
	}
	if last := len(fn.Params) - 1; fn.Variadic && !s.Spread {
		var pack ir.Value = ir.Zero(fn.Params[last].Typ)
		if len(args) > last {
			literal := s.Derive(ir.Literal, &ir.Var{Typ: pack.Type()}, slices.Clone(args[last:])...)
			for i := range literal.Args {
				literal.Keys = append(literal.Keys, i)
			}
			before, pack = append(before, literal), literal.Dst[0]
		}
		args = append(args[:last], pack)
	}
	return append(before, b.bodyOf(plain, s, args, captured))
}

// failIfNil returns statements that make the call s, which then panics, if v is nil.
func failIfNil(s *ir.Stmt, v *ir.Var) []*ir.Stmt {
	test, fails := s.DeriveTest(v, token.EQL, ir.Zero(v.Typ)), s.Shallow()
	fails.Exits, fails.Dst = true, nil
	return []*ir.Stmt{test, test.DeriveIf(fails)}
}

// bodyOf returns a Block that runs fn in place of the call s.
func (b *builder) bodyOf(fn *ir.Func, s *ir.Stmt, args, captured []ir.Value) *ir.Stmt {
	copier := ir.NewCopier()
	block := s.Derive(ir.Block, nil)
	for i, free := range fn.Free {
		copier.Vars[free] = captured[i].(*ir.Var)
	}
	for i, param := range fn.Params {
		block.Body = append(block.Body, s.Derive(ir.Copy, copier.Var(param), args[i]))
		block.Body[i].From = s
	}
	block.Body = append(block.Body, ir.Rewrite(copier.List(fn.Body), func(t *ir.Stmt) []*ir.Stmt {
		if t.From = s; !t.Pos.IsValid() {
			t.Pos, t.Source, t.From = s.Pos, s.Source, s.From
		}
		switch t.Op {
		case ir.Label:
			return nil
		case ir.Return:
			var out []*ir.Stmt
			for i, v := range s.Dst {
				out = append(out, t.Derive(ir.Copy, v, t.Args[i]))
			}
			leave := t.Derive(ir.Break, nil)
			leave.Target = block
			return append(out, leave)
		}
		return []*ir.Stmt{t}
	})...)
	return block
}

// captured returns the registers that hold what the function value callee captured, if it is surely fn and they can be had.
func (b *builder) captured(callee *ir.Var, fn *ir.Func) ([]ir.Value, bool) {
	if def := b.Graph.Def(callee); def != nil && def.Op == ir.Closure {
		return def.Args, true
	}
	targets := b.PointsTo(callee)
	if len(targets) == 0 || slices.ContainsFunc(targets, func(l *pointsto.Loc) bool {
		literal, _, name := l.Object.Target()
		return literal != fn && (name == nil || b.Program.Func(name) != fn)
	}) {
		return nil, false
	}
	if len(fn.Free) > 0 && !b.namesLiteral(callee, fn) {
		return nil, false
	}
	var captured []ir.Value
	for i, free := range fn.Free {
		v := b.inputFor(free)
		for _, l := range targets {
			_, refs, _ := l.Object.Target()
			b.Inputs[v].From = append(b.Inputs[v].From, refs[i])
		}
		captured = append(captured, v)
	}
	return captured, true
}

// namesLiteral reports whether callee is a variable that is declared with the literal fn and never changes.
// What the literal captured is then what the same names mean at the loop, unless they are hidden.
func (b *builder) namesLiteral(callee *ir.Var, fn *ir.Func) bool {
	in := b.Inputs[callee]
	if in == nil || slices.ContainsFunc(fn.Free, func(v *ir.Var) bool { return !b.visible(v.Object) || b.changes(v.Object) }) {
		return false
	}
	g := b.Program.Graph(fn.Parent)
	return slices.ContainsFunc(g.Stmts, func(s *ir.Stmt) bool {
		if s.Op != ir.Copy || s.Dst[0].Object != in.Object || g.Def(s.Dst[0]) != s {
			return false
		}
		def := g.Def(s.Args[0])
		return def != nil && def.Func == fn
	})
}

// changes reports whether the iteration gives a captured register a new value, as a loop's post statement may.
func (b *builder) changes(object *types.Var) bool {
	return object == b.Source.Counter || slices.ContainsFunc(b.InputVars(), func(v *ir.Var) bool {
		return b.Inputs[v].Object == object && len(b.Graph.Defs[v]) > 0
	})
}

func (b *builder) inputFor(free *ir.Var) *ir.Var {
	for v, in := range b.Inputs {
		if in.Object == free.Object {
			return v
		}
	}
	v := *free
	b.Inputs[&v] = &iteration.Input{Object: free.Object}
	return &v
}

// closes reports whether the site only closes or inspects a file or reader.
func closes(site pointsto.Site) bool {
	specs := site.Library()
	return len(specs) > 0 && !slices.ContainsFunc(specs, func(f *library.Func) bool {
		return f.Role != library.Close && f.Role != library.Inspect
	})
}
