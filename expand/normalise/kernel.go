package normalise

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// withKernels returns the iteration of a loop with its arithmetic inlined and vector kernels in it, or nil if it gets none.
func (a *analyzer) withKernels(loop *iteration.Loop) *iteration.Iteration {
	if !a.multiplies(loop.Frames[0], loop.Stmt.Body, 1) {
		return nil
	}
	b := a.newBuilder(loop)
	b.eager = true
	if b.build() != nil {
		return nil
	}
	pkg, err := a.Script.Import(library.Runtime + "kernel")
	if err != nil {
		return nil
	}
	b.rangeCounts()
	var packs, computes []*ir.Stmt
	for _, s := range b.Graph.Stmts {
		if !countsUp(s) || !b.Graph.Has(s) || b.Stmts[s] != iteration.Row || b.Speculated(s) || leavesEarly(b.Graph, s) {
			continue
		}
		w := &sweep{builder: b, loop: s, index: s.Dst[0], writes: b.writesIn(s)}
		if !w.isFixed(s.Args[0]) || !w.findSum() || b.TimeOf(w.sum) != iteration.Row {
			continue
		}
		if search := w.findSearch(); search != nil || w.inner != nil {
			k := &kernel{sweep: w, scope: pkg.Scope()}
			pack, compute := k.rewrite(search)
			packs, computes = append(packs, pack), append(computes, compute)
			b.Kernels = append(b.Kernels, iteration.Kernel{Pos: s.Pos, Sums: compute.Args[0].(*ir.Var), Searches: search != nil})
			if w.inner != nil && w.term != "Product" {
				b.Squares = append(b.Squares, w.inner.Body...)
			}
			b.Analyze()
			b.Bind()
		}
	}
	if len(packs) == 0 {
		return nil
	}
	b.Tidy()
	b.Bind()
	if slices.ContainsFunc(packs, func(s *ir.Stmt) bool { return b.Stmts[s] != iteration.Fixed }) ||
		slices.ContainsFunc(computes, func(s *ir.Stmt) bool { return b.Stmts[s] != iteration.Row }) {
		return nil
	}
	b.addRows()
	return b.Iteration
}

// rangeCounts turns the inner loops that count into ranges, one at a time since each changes the graph.
func (b *builder) rangeCounts() {
	for _, s := range slices.Backward(b.Graph.Stmts) {
		if list := b.asRange(s); list != nil {
			b.replace(s, list...)
			b.Tidy()
			b.Bind()
		}
	}
}

// leavesEarly reports whether the loop may stop short, so that most of a kernel's work could be wasted.
func leavesEarly(g *ir.Graph, loop *ir.Stmt) bool {
	return ir.Any(loop.Body, func(s *ir.Stmt) bool { return s.Op == ir.Break && (s.Target == loop || !g.Inside(s.Target, loop)) })
}

// A kernel rewrites one sweep. The matrix is packed when the stage opens, and all its sums are computed before the sweep.
// The script's own arithmetic stays, for the rows whose sum comes back as NaN.
type kernel struct {
	*sweep
	scope *types.Scope
}

// A sequence is a list of new statements, which may repeat some of the iteration's.
type sequence struct {
	at     *ir.Stmt
	stmts  []*ir.Stmt
	copies map[*ir.Var]ir.Value
	// original returns the statement to repeat for a register, or nil to use it as it is.
	original func(*ir.Var) *ir.Stmt
}

func (q *sequence) add(op ir.Op, t types.Type, args ...ir.Value) *ir.Stmt {
	s := q.at.Derive(op, nil, args...)
	if t != nil {
		s.Dst = []*ir.Var{{Typ: t}}
	}
	q.stmts = append(q.stmts, s)
	return s
}

func (q *sequence) value(value ir.Value) ir.Value {
	v, ok := value.(*ir.Var)
	if !ok {
		return value
	}
	if q.copies[v] == nil {
		q.copies[v] = v
		if def := q.original(v); def != nil && def.Op == ir.Copy && types.Identical(def.Args[0].Type(), v.Typ) {
			q.copies[v] = q.value(def.Args[0])
		} else if def != nil {
			s := def.Shallow()
			for _, operand := range s.Operands() {
				*operand = q.value(*operand)
			}
			s.Dst[0] = &ir.Var{Name: v.Name, Typ: v.Typ}
			q.stmts, q.copies[v] = append(q.stmts, s), s.Dst[0]
		}
	}
	return q.copies[v]
}

func (q *sequence) length(v ir.Value) ir.Value { return q.measure(q.value(v)) }

// measure returns how often a Range over v turns, where v is one of the sequence's own values.
func (q *sequence) measure(v ir.Value) ir.Value {
	if !ir.IsSlice(v.Type()) {
		return v
	}
	s := q.at.DeriveLen(v)
	q.stmts = append(q.stmts, s)
	return s.Dst[0]
}

// call adds a call of the runtime's function or, if on is not empty, of a method of the type so named.
func (k *kernel) call(q *sequence, on, name string, args ...ir.Value) *ir.Stmt {
	object := k.scope.Lookup(name)
	if on != "" {
		object, _, _ = types.LookupFieldOrMethod(types.NewPointer(k.scope.Lookup(on).Type()), true, nil, name)
	}
	fn := object.(*types.Func)
	var result types.Type
	if fn.Signature().Results().Len() > 0 {
		result = fn.Signature().Results().At(0).Type()
	}
	s := q.add(ir.Call, result, args...)
	s.Callee = ir.RefTo(fn)
	return s
}

// lifted returns a sequence to go before the loop, which repeats what it needs from inside.
func (k *kernel) lifted() *sequence {
	return &sequence{at: k.loop, copies: map[*ir.Var]ir.Value{}, original: func(v *ir.Var) *ir.Stmt {
		if def := k.Graph.Def(v); def != nil && !k.Outer(v) && k.Graph.Inside(def, k.loop) {
			return def
		}
		return nil
	}}
}

func (k *kernel) rewrite(search *search) (pack, compute *ir.Stmt) {
	before := k.lifted()
	term := k.scope.Lookup(k.term).(*types.Const)
	open := &sequence{at: k.loop, copies: map[*ir.Var]ir.Value{}, original: k.unfixed}
	pack = k.call(open, "", "Pack", &ir.Const{Typ: term.Type(), Val: term.Val(), Object: term}, open.length(k.loop.Args[0]), k.reader(open))
	pack.Dst[0].Name, before.stmts = "matrix", open.stmts

	var point, n ir.Value
	if k.inner == nil {
		point, n = literal(before, k.pointValues), ir.Int(len(k.pointValues))
	} else if point = k.along(before, k.points[0]); k.steady(k.inner.Args[0]) {
		n = before.length(k.inner.Args[0])
	} else {
		n = k.call(before, "Matrix", "Width", pack.Dst[0]).Dst[0]
	}
	sumsType := k.scope.Lookup("Sums").Type()
	sums := before.add(ir.New, types.NewPointer(sumsType), ir.Zero(sumsType)).Dst[0]
	sums.Name = "lanes"
	var pick *ir.Stmt
	if search != nil && search.method == nearest {
		compute = k.call(before, "Sums", nearest, sums, pack.Dst[0], point, n, ir.Bool(search.first))
		k.lookAhead(before, compute)
		pick = compute
	} else if compute = k.call(before, "Sums", "Compute", sums, pack.Dst[0], point, n); search != nil {
		pick = k.call(before, "Sums", search.method, sums, ir.Bool(search.first))
	}

	index := k.loop.Dst[0]
	if k.inner != nil {
		q := &sequence{at: k.inner}
		known := k.call(q, "Sums", "At", sums, index).Dst[0]
		known.Name = "known"
		test := k.call(q, "", "Known", known)
		branch := q.add(ir.If, nil, test.Dst[0])
		k.replace(k.inner, q.stmts...)
		branch.Body, branch.Else = []*ir.Stmt{k.inner.Derive(ir.Copy, k.sum, known)}, []*ir.Stmt{k.inner}
	}
	if pick != nil {
		picked := pick.Dst[0]
		next := k.loop.Derive(ir.Load, index)
		k.loop.Args, k.loop.Dst = []ir.Value{picked}, []*ir.Var{{Typ: intType}}
		next.Place = &ir.Place{Kind: ir.Elem, Root: picked, Index: k.loop.Dst[0], Typ: intType}
		k.loop.Body = append([]*ir.Stmt{next}, k.loop.Body...)
	}
	k.replace(k.loop, append(before.stmts, k.loop)...)
	return pack, compute
}

// lookAhead gives a search the points that are to come as well, if every row searches, and for its own element of a slice
// that stays as it is. On a cluster, a rank is sent only the elements of its own rows.
func (k *kernel) lookAhead(q *sequence, search *ir.Stmt) {
	load := k.Graph.Def(search.Args[2])
	if load == nil || k.Program.Cluster || !k.OwnsElement(load) || len(load.Place.Path) > 0 || k.Graph.Reaches(k.Graph.Entry, k.Graph.Exit, k.loop) {
		return
	}
	all := load.Place.Root
	if k.Points.Overlaps(k.Reach(all), slices.Concat(k.Points.Summary(k.Points.Root).Writes, k.Declined)) {
		return
	}
	fn, point := k.scope.Lookup("NearestAhead").(*types.Func), []types.Type{load.Dst[0].Typ}
	signature, err := types.Instantiate(nil, fn.Signature(), point, true)
	if err != nil {
		return
	}
	rest := search.Derive(ir.Slice, &ir.Var{Name: "coming", Typ: all.Type()}, all, load.Place.Index, nil, nil)
	q.stmts = slices.Insert(q.stmts, slices.Index(q.stmts, search), rest)
	search.Callee, search.Args[2] = &ir.FuncRef{Object: fn, TypeArgs: point, Typ: signature.(*types.Signature)}, rest.Dst[0]
}

// unfixed returns the definition of a register that is not among the stage's fixed values.
func (k *kernel) unfixed(v *ir.Var) *ir.Stmt {
	if k.TimeOf(v) == iteration.Fixed {
		return nil
	}
	return k.Graph.Def(v)
}

// reader adds a function literal that gives the coordinates of the row with a given index.
func (k *kernel) reader(open *sequence) ir.Value {
	index := &ir.Var{Name: "row", Typ: intType}
	fn := &ir.Func{
		Name: "row", Package: k.Loop.Func.Package, Parent: k.Loop.Func, Params: []*ir.Var{index}, Results: []types.Type{floatsType}, Fixed: true,
	}
	q := &sequence{at: k.loop, copies: map[*ir.Var]ir.Value{k.index: index}}
	var captured []ir.Value
	q.original = func(v *ir.Var) *ir.Stmt {
		def := k.unfixed(v)
		if def == nil && !v.Global {
			free := *v
			q.copies[v], fn.Free, captured = &free, append(fn.Free, &free), append(captured, v)
		}
		return def
	}
	if k.inner != nil {
		q.add(ir.Return, nil, k.along(q, k.rows[0]))
	} else {
		var values []ir.Value
		for _, load := range k.rows {
			values = append(values, load.Dst[0])
		}
		q.add(ir.Return, nil, literal(q, values))
	}
	fn.Body = q.stmts
	tuple := func(t types.Type) *types.Tuple { return types.NewTuple(types.NewParam(token.NoPos, nil, "", t)) }
	closure := open.add(ir.Closure, types.NewSignatureType(nil, nil, nil, tuple(intType), tuple(floatsType), false), captured...)
	closure.Func = fn
	return closure.Dst[0]
}

func literal(q *sequence, values []ir.Value) ir.Value {
	var args []ir.Value
	var keys []int
	for i, v := range values {
		args, keys = append(args, q.value(v)), append(keys, i)
	}
	s := q.add(ir.Literal, floatsType, args...)
	s.Keys = keys
	return s.Dst[0]
}

// along returns, as a slice, the elements that a load in the inner loop runs along.
func (k *kernel) along(q *sequence, load *ir.Stmt) ir.Value {
	place := load.Shallow().Place
	place.Root = q.value(place.Root)
	if len(place.Path) == 0 {
		offset := k.offsetOf(place.Index)
		if offset == nil {
			return place.Root
		}
		end := q.add(ir.Binary, intType, q.value(offset), q.length(k.inner.Args[0]))
		end.Tok = token.ADD
		return q.add(ir.Slice, place.Root.Type(), place.Root, end.Args[0], end.Dst[0], q.measure(place.Root)).Dst[0]
	}
	place.Index, place.Path, place.Typ = q.value(place.Index), place.Path[:len(place.Path)-1], place.Root.Type()
	if place.Kind != ir.Local {
		place.Typ = ir.ElemOf(place.Typ)
	}
	for i, step := range place.Path {
		if place.Path[i].Index = q.value(step.Index); step.Field != nil {
			place.Typ = step.Field.Type()
		} else {
			place.Typ = ir.ElemOf(place.Typ)
		}
	}
	var array *ir.Stmt
	if place.Kind == ir.Local {
		whole := q.add(ir.Load, place.Typ)
		whole.Place = place
		array = q.add(ir.New, types.NewPointer(place.Typ), whole.Dst[0])
	} else {
		array = q.add(ir.Addr, types.NewPointer(place.Typ))
		array.Place = place
	}
	return q.add(ir.Slice, floatsType, array.Dst[0], nil, nil, nil).Dst[0]
}
