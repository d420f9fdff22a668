package pointsto

import (
	"go/token"
	"go/types"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A Frame is a function as called from one site.
type Frame struct {
	Func   *ir.Func
	Caller Site // zero for a root, and for a frame that all sites share
	// Again says that one run of the calling statement may enter the frame many times,
	// by recursion or as a callback, or that other sites enter it too.
	Again     bool
	Recursive bool
	Async     bool // a library may run it on another goroutine, at any later time

	Analysis *Analysis // the one that added it

	closures []*Object // the function values by which it is entered
	results  []Ref
	calls    map[*ir.Stmt]*targets
	objects  map[objectKey]*Object
}

// Closures returns the function values by which the frame is entered.
func (f *Frame) Closures() []*Object { return f.closures }

type objectKey struct {
	stmt *ir.Stmt
	part string
}

// Under returns the statement of f during which s runs, or nil if it does not run during f.
func (s Site) Under(f *Frame) *ir.Stmt {
	for ; s.Frame != nil; s = s.Frame.Caller {
		if s.Frame == f {
			return s.Stmt
		}
	}
	return nil
}

func (a *Analysis) newFrame(fn *ir.Func, caller Site) *Frame {
	f := &Frame{Func: fn, Caller: caller, Analysis: a, calls: map[*ir.Stmt]*targets{}}
	for _, t := range fn.Results {
		f.results = append(f.results, temporary(t))
	}
	a.Frames = append(a.Frames, f)
	// Deferring the body keeps the stack flat, and lets the caller record the frame first.
	start := temporary(nil)
	a.each(start, func(*Loc) {
		for s := range ir.All(fn.Body) {
			a.spend(stepsPerStatement)
			a.constrain(Site{f, s})
		}
	})
	a.point(start, (&Object{Kind: Wild}).Whole())
	return f
}

// Ref returns where the value v is held in frame f.
func (a *Analysis) Ref(f *Frame, v ir.Value) Ref {
	switch v := v.(type) {
	case nil:
		return Ref{typ: types.Typ[types.Int]}
	case *ir.FuncRef:
		r := temporary(v.Typ)
		a.point(r, (&Object{Kind: Function, content: record(), reference: v.Typ, callee: callee{ref: v}}).Whole())
		return r
	case *ir.Var:
		if !v.Global {
			return Ref{key{frame: f, v: v}, v.Typ}
		}
		r := Ref{key{v: v}, v.Typ}
		a.point(r, a.global(v.Object).Whole())
		return r
	}
	return Ref{typ: v.Type()}
}

func (a *Analysis) refs(f *Frame, values []ir.Value) []Ref {
	out := make([]Ref, len(values))
	for i, v := range values {
		out[i] = a.Ref(f, v)
	}
	return out
}

// global returns a package-level variable. A library's holds memory of that library, and is part of its hidden state.
func (a *Analysis) global(v *types.Var) *Object {
	k := staticKey{object: v}
	if o := a.findStatic(k); o != nil {
		return o
	}
	o := &Object{Variable: v, content: v.Type()}
	if a.statics[k] = o; a.Program.Package(v.Pkg()) != nil && a.params == nil {
		return o
	}
	o.Library = v.Pkg().Path()
	inner := a.static(staticKey{object: v, inner: true}, o.Library)
	inner.Variable, inner.isError, inner.sealed = v, ir.IsError(v.Type()), library.Stateless(o.Library)
	inner.reference = v.Type()
	inner.hidesCode = !inner.isError && !inner.sealed && mayLeadToCode(v.Type())
	a.fill(at(o.Whole(), v.Type()), inner)
	if !inner.sealed && !inner.isError {
		a.point(at(a.stateOf(o.Library).Whole(), nil), o.Whole())
	}
	return o
}

func (a *Analysis) findStatic(k staticKey) *Object {
	if a.statics[k] == nil && a.base != nil {
		return a.base.statics[k]
	}
	return a.statics[k]
}

// stateOf returns the hidden state that the functions of a package use.
func (a *Analysis) stateOf(path string) *Object {
	return a.static(staticKey{state: library.StateOf(path)}, library.StateOf(path))
}

// panics returns where the values that the script panics with are held.
func (a *Analysis) panics() *Loc { return a.static(staticKey{}, "").Whole() }

func (a *Analysis) static(k staticKey, path string) *Object {
	if o := a.findStatic(k); o != nil {
		return o
	}
	o := &Object{Kind: Wild, External: true, Library: path}
	a.statics[k] = o
	a.fill(at(o.Whole(), nil), o)
	return o
}

// fill makes every reference in the value r point to o.
func (a *Analysis) fill(r Ref, o *Object) {
	for _, l := range a.leaves(r.typ) {
		a.point(r.sub(l.path, l.typ), o.Whole())
	}
}

// object returns the named one of the objects that a site allocates.
func (s Site) object(part string, o Object) *Object {
	k := objectKey{s.Stmt, part}
	if s.Frame.objects == nil {
		s.Frame.objects = map[objectKey]*Object{}
	}
	if s.Frame.objects[k] == nil {
		o.Site = s
		s.Frame.objects[k] = &o
	}
	return s.Frame.objects[k]
}

// allocate points the pointer, slice, map or channel r at new memory.
func (a *Analysis) allocate(s Site, part string, r Ref) *Loc {
	o := Object{content: ir.ElemOf(r.typ)}
	switch u := r.typ.Underlying().(type) {
	case *types.Map:
		o = Object{Kind: Table, reference: r.typ, content: record(u.Key(), u.Elem())}
	case *types.Chan:
		o = Object{Kind: Table, reference: r.typ, content: record(types.Typ[types.Int], u.Elem())}
	}
	l := s.object(part, o).Whole()
	a.point(r, l)
	return l
}

// through calls f with each place, of type t, that lies at path in what r points to.
func (a *Analysis) through(r Ref, path string, t types.Type, f func(Ref)) {
	if len(a.leaves(t)) > 0 {
		a.each(r, func(l *Loc) { f(at(l, nil).sub(path, t)) })
	}
}

func (a *Analysis) load(to, from Ref, path string) {
	a.through(from, path, to.typ, func(r Ref) { a.flow(to, r) })
}

func (a *Analysis) store(to Ref, path string, from Ref) {
	a.through(to, path, from.typ, func(r Ref) { a.flow(r, from) })
}

func (a *Analysis) constrain(site Site) {
	f, s := site.Frame, site.Stmt
	args := a.refs(f, s.Args)
	var dst []Ref
	for _, v := range s.Dst {
		dst = append(dst, a.Ref(f, v))
	}
	switch s.Op {
	case ir.Copy, ir.Slice:
		a.flow(dst[0], args[0])
	case ir.Binary: // Go returns one operand of a concatenation if the other is empty.
		a.flow(dst[0], args[0])
		a.flow(dst[0], args[1])
	case ir.Convert:
		a.convert(site, dst[0], args[0])
	case ir.Load, ir.Store, ir.Addr:
		a.access(site, dst, args)
	case ir.New:
		l := a.allocate(site, "", dst[0])
		if s.Dst[0].Cell {
			l.Object.Variable = s.Dst[0].Object
		}
		a.flow(at(l, l.Type), args[0])
	case ir.Literal:
		a.literal(site, dst[0], args)
	case ir.Lookup:
		a.load(dst[0], args[0], valuePath)
	case ir.Update:
		a.store(args[0], keyPath, args[1])
		a.store(args[0], valuePath, args[2])
	case ir.Assert:
		a.assert(dst[0], args[0])
	case ir.Closure, ir.Bind:
		var captured []types.Type
		for _, arg := range args {
			captured = append(captured, arg.typ)
		}
		ref, _ := s.Callee.(*ir.FuncRef)
		c := callee{fn: s.Func, ref: ref, method: s.Method, bound: s.Op == ir.Bind}
		l := site.object("", Object{Kind: Function, content: record(captured...), reference: dst[0].typ, callee: c}).Whole()
		for i, arg := range args {
			a.flow(at(l, nil).sub(fieldPath(i), arg.typ), arg)
		}
		a.point(dst[0], l)
	case ir.Range:
		a.ranges(site, dst, args[0])
	case ir.Return:
		for i, arg := range args[:min(len(args), len(f.results))] {
			a.flow(f.results[i], arg)
		}
	case ir.Builtin:
		a.builtin(site, dst, args)
	case ir.Call:
		a.callStmt(site, dst, args)
	case ir.Row:
		a.row(site, dst, args)
	}
}

func (a *Analysis) access(site Site, dst, args []Ref) {
	s := site.Stmt
	root, path := a.Ref(site.Frame, s.Place.Root), placePath(s.Place)
	switch {
	case s.Op == ir.Addr:
		a.each(root, func(l *Loc) { a.point(dst[0], l.sub(path, s.Place.Typ)) })
	case s.Op == ir.Load && s.Place.Kind == ir.Local:
		a.flow(dst[0], root.sub(path, s.Place.Typ))
	case s.Op == ir.Load:
		a.load(dst[0], root, path)
	case s.Place.Kind == ir.Local:
		a.flow(root.sub(path, s.Place.Typ), args[0])
	default:
		a.store(root, path, args[0])
	}
}

func (a *Analysis) convert(site Site, to, from Ref) {
	isUnsafe := func(t types.Type) bool { return t.Underlying() == types.Typ[types.UnsafePointer] }
	_, toArray := to.typ.Underlying().(*types.Array)
	switch {
	case isUnsafe(to.typ) || isUnsafe(from.typ):
		a.callOpaque(call{site: site, args: []Ref{from}, results: []Ref{to}}, "", "it uses package unsafe")
	case types.IsInterface(to.typ) && !types.IsInterface(from.typ):
		box := site.object("", Object{Kind: Box, content: from.typ, reference: to.typ}).Whole()
		a.flow(at(box, from.typ), from)
		a.point(to, box)
	case ir.IsString(from.typ) && ir.IsSlice(to.typ):
		a.allocate(site, "", to)
	case ir.IsString(to.typ) && !ir.IsString(from.typ): // It is a copy.
	case toArray && ir.IsSlice(from.typ):
		a.load(to, from, "")
	default:
		a.flow(to, from)
	}
}

func (a *Analysis) assert(to, from Ref) {
	if types.IsInterface(to.typ) {
		a.feed(to, from, to.typ)
		return
	}
	a.each(from, func(l *Loc) {
		if l.Object.Kind == Wild || types.Identical(l.Object.content, to.typ) {
			a.flow(to, at(l, to.typ))
		}
	})
}

func (a *Analysis) literal(site Site, to Ref, args []Ref) {
	path := func(int) string { return "" }
	switch to.typ.Underlying().(type) {
	case *types.Struct:
		path = func(i int) string { return fieldPath(site.Stmt.Keys[i]) }
	case *types.Slice:
		to = at(a.allocate(site, "", to), nil)
	case *types.Map:
		to, path = at(a.allocate(site, "", to), nil), func(i int) string { return fieldPath(i % 2) }
	}
	for i, arg := range args {
		a.flow(to.sub(path(i), arg.typ), arg)
	}
}

func (a *Analysis) ranges(site Site, dst []Ref, over Ref) {
	switch u := over.typ.Underlying().(type) {
	case *types.Map:
		a.load(dst[0], over, keyPath)
		a.load(dst[1], over, valuePath)
	case *types.Chan:
		a.load(dst[0], over, valuePath)
	case *types.Signature:
		yield := temporary(u.Params().At(0).Type())
		body := Object{Kind: Function, content: record(), reference: yield.typ, callee: callee{body: site, yields: dst}}
		a.point(yield, site.object("", body).Whole())
		a.callValue(over, call{site: site, args: []Ref{yield}})
	}
}

func (a *Analysis) builtin(site Site, dst, args []Ref) {
	s := site.Stmt
	elements := func(to, from Ref) {
		if ir.IsSlice(from.typ) {
			element := temporary(ir.ElemOf(from.typ))
			a.load(element, from, "")
			a.store(to, "", element)
		}
	}
	switch s.Name {
	case "make":
		a.allocate(site, "", dst[0])
	case "append":
		a.allocate(site, "", dst[0])
		a.flow(dst[0], args[0])
		elements(dst[0], args[0])
		for _, arg := range args[1:] {
			if s.Spread {
				elements(dst[0], arg)
			} else {
				a.store(dst[0], "", arg)
			}
		}
	case "copy":
		elements(args[0], args[1])
	case "min", "max":
		for _, arg := range args {
			a.flow(dst[0], arg)
		}
	case ir.Send:
		a.store(args[0], valuePath, args[1])
	case ir.Receive:
		a.load(dst[0], args[0], valuePath)
	case "panic":
		a.flow(at(a.panics(), args[0].typ), args[0])
		a.callLibrary(library.Panic(), nil, call{site: site, args: args})
	case "recover":
		a.flow(dst[0], at(a.panics(), dst[0].typ))
	case ir.Unknown:
		a.callOpaque(call{site: site, args: args, results: dst}, "", "it uses package unsafe")
	}
}

// Pos returns where the user can see the site: its own position or, in others' code, that of the call that led there.
func (a *Analysis) Pos(s Site) token.Pos {
	for s.Frame.Caller.Frame != nil && !(s.Stmt.Pos.IsValid() && a.Program.Owns(s.Frame.Func.Package)) {
		s = s.Frame.Caller
	}
	return s.Stmt.Pos
}

// PointsTo returns what the references in an operand may point to, by the analysis that the frame belongs to.
func (f *Frame) PointsTo(v ir.Value) []*Loc { return f.Analysis.PointsTo(f.Analysis.Ref(f, v)) }

// Pointees is PointsTo, as accesses.
func (f *Frame) Pointees(v ir.Value) []Access { return Accesses(f.PointsTo(v)) }

// Reach returns all the memory that an operand leads to.
func (f *Frame) Reach(v ir.Value) []Access { return Accesses(f.Analysis.Reach(f.PointsTo(v))) }
