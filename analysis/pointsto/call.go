package pointsto

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A callee is what calling a Function object does: one of fn, ref, method and body is set.
type callee struct {
	fn     *ir.Func
	ref    *ir.FuncRef
	method *types.Func
	bound  bool // the object holds the receiver
	body   Site // a Range whose body this is
	yields []Ref
}

type call struct {
	site          Site
	args, results []Ref
	loose         bool // the variadic arguments are not yet packed into a slice
	again, async  bool
}

// targets holds all that one statement calls.
type targets struct {
	frames     []*Frame
	library    []libraryCall
	bodies     []Site
	worn       []*Loc // by calling a library's single-use iterators
	opaque     []*holder
	callsParam bool
	seen       map[callKey]bool
}

type callKey struct {
	object *Object
	fn     *ir.Func
	method string
}

func (s Site) targets() *targets {
	if s.Frame.calls[s.Stmt] == nil {
		s.Frame.calls[s.Stmt] = &targets{seen: map[callKey]bool{}}
	}
	return s.Frame.calls[s.Stmt]
}

// first reports whether the site meets k for the first time.
func (s Site) first(k callKey) bool {
	t := s.targets()
	defer func() { t.seen[k] = true }()
	return !t.seen[k]
}

// Callees returns the frames that the statement enters, directly or by way of a library.
func (s Site) Callees() []*Frame {
	if t := s.Frame.calls[s.Stmt]; t != nil {
		return t.frames
	}
	return nil
}

// Library describes the library functions that the statement itself calls.
func (s Site) Library() []*library.Func {
	var out []*library.Func
	if t := s.Frame.calls[s.Stmt]; t != nil {
		for _, c := range t.library {
			out = append(out, c.spec)
		}
	}
	return out
}

// Target returns what calling o runs: a function literal with where its captured variables are held, or a name.
func (o *Object) Target() (literal *ir.Func, captured []Ref, name *ir.FuncRef) {
	if o.Kind != Function || o.callee.bound {
		return nil, nil, nil
	}
	if fn := o.callee.fn; fn != nil {
		for i, v := range fn.Free {
			captured = append(captured, at(o.Whole(), nil).sub(fieldPath(i), v.Typ))
		}
	}
	return o.callee.fn, captured, o.callee.ref
}

// Dynamic returns the type of the value in a Box.
func (o *Object) Dynamic() types.Type { return o.content }

func (a *Analysis) callStmt(site Site, results, args []Ref) {
	s := site.Stmt
	c := call{site: site, args: args, results: results, loose: !s.Spread}
	if ref, ok := s.Callee.(*ir.FuncRef); ok {
		a.callNamed(ref, c)
	} else if s.Method != nil {
		a.invoke(s.Method, c)
	} else {
		a.callValue(a.Ref(site.Frame, s.Callee), c)
	}
}

func (a *Analysis) callNamed(ref *ir.FuncRef, c call) {
	switch spec := a.Describe(ref); {
	case spec == nil && a.Program.Func(ref) != nil:
		a.enter(a.Program.Func(ref), nil, c)
	case spec == nil:
		a.callOpaque(c, ref.Object.Pkg().Path(), "it runs code that is not written in Go")
	case spec.May(library.Opaque):
		a.callOpaque(c, ref.Object.Pkg().Path(), spec.Why)
	default:
		a.callLibrary(spec, ref, c)
	}
}

func (a *Analysis) invoke(method *types.Func, c call) {
	a.each(c.args[0], func(l *Loc) {
		c := c
		c.args = slices.Clone(c.args)
		switch o, spec := l.Object, library.Dynamic(method.Name()); {
		case o.Kind == Box:
			if fn := a.Program.Method(o.content, method.Pkg(), method.Name()); fn != nil {
				c.args[0] = at(l, o.content)
				a.enter(fn, nil, c)
			}
		case a.callsHidden(o, method, c):
		case !c.site.first(callKey{method: method.Name()}):
		case spec != nil:
			a.callLibrary(spec, nil, c)
		default:
			a.callOpaque(c, makerOf(o), "nothing describes the method "+method.Name())
		}
	})
}

// callsHidden models a call of the wild object o, or of a method of it, if no description covers that.
func (a *Analysis) callsHidden(o *Object, method *types.Func, c call) bool {
	switch {
	case o.param != nil:
		a.callParam(o, method, c)
	case o.holder != nil:
		a.callHeld(o, c)
	case o.hidesCode:
		a.callOpaque(c, o.Library, "it calls code that a library keeps in a variable")
	default:
		return false
	}
	return true
}

// makerOf returns the package whose code stands behind a wild object, or "" if that cannot be told.
func makerOf(o *Object) string {
	if o.Site.Frame != nil {
		if ref, ok := o.Site.Stmt.Callee.(*ir.FuncRef); ok {
			return ref.Object.Pkg().Path()
		}
	}
	return o.Library
}

func (a *Analysis) callValue(fn Ref, c call) {
	a.each(fn, func(l *Loc) { a.callObject(l.Object, c) })
}

func (a *Analysis) callObject(o *Object, c call) {
	to := o.callee
	if to.bound {
		receiver := at(o.Whole(), nil).sub(fieldPath(0), o.content.(*types.Struct).Field(0).Type())
		c.args = slices.Insert(slices.Clone(c.args), 0, receiver)
	}
	switch {
	case o.Kind == Wild && a.callsHidden(o, nil, c):
	case o.Kind == Wild:
		if o.isScratch() { // A library may keep what an iterator yields to it.
			for _, arg := range c.args {
				a.gather(at(o.Whole(), nil), arg)
			}
		}
		if t := c.site.targets(); o.wear != nil {
			t.worn = append(t.worn, o.wear.Whole())
		}
		c.args = append(slices.Clone(c.args), at(o.Whole(), nil))
		if o.External && o.Site.Frame != nil {
			// The context that was made with it may give back the cause.
			a.gather(at(a.wild(o.Site, resultPart(0)+innerPart, true).Whole(), nil), a.closure(c.args...))
			a.callLibrary(library.DynamicAction(), nil, c)
		} else {
			a.callLibrary(library.DynamicFunc(), nil, c)
		}
	case to.fn != nil:
		a.enter(to.fn, o, c)
	case to.ref != nil:
		a.callNamed(to.ref, c)
	case to.method != nil:
		a.invoke(to.method, c)
	case to.body.Frame != nil:
		t := c.site.targets()
		t.bodies = append(t.bodies, to.body)
		for i, to := range to.yields {
			a.flow(to, c.args[i])
		}
	}
}

func (a *Analysis) enter(fn *ir.Func, closure *Object, c call) {
	f := a.frameFor(fn, c.site)
	f.Again, f.Async = f.Again || c.again, f.Async || c.async
	if closure != nil {
		f.closures = append(f.closures, closure)
	}
	for i, param := range fn.Params {
		to := a.Ref(f, param)
		if fn.Variadic && c.loose && i == len(fn.Params)-1 {
			pack := a.allocate(c.site, "pack"+param.Typ.String(), to)
			for _, arg := range c.args[i:] {
				a.flow(at(pack, pack.Type), arg)
			}
		} else {
			a.flow(to, c.args[i])
		}
	}
	for i, free := range fn.Free {
		a.flow(a.Ref(f, free), at(closure.Whole(), nil).sub(fieldPath(i), free.Typ))
	}
	for i, to := range c.results {
		a.flow(to, f.results[i])
	}
}

func (a *Analysis) frameFor(fn *ir.Func, site Site) *Frame {
	t := site.targets()
	if i := slices.IndexFunc(t.frames, func(f *Frame) bool { return f.Func == fn }); i >= 0 {
		return t.frames[i]
	}
	f := site.Frame
	for f != nil && f.Func != fn {
		f = f.beside(fn, site)
	}
	switch {
	case f != nil:
		f.Again, f.Recursive = true, true
	case site.Frame != a.outside && (len(a.Frames) < a.MaxFrames || fn.Syntax == nil && site.Frame.Func.Syntax != nil):
		f = a.newFrame(fn, site)
	default:
		if a.shared[fn] == nil {
			a.shared[fn] = a.newFrame(fn, Site{})
		}
		f = a.shared[fn]
		f.Again, f.Recursive = true, true // A cycle of calls through it would not be seen.
	}
	t.frames = append(t.frames, f)
	return f
}

// beside returns the frame of fn that the library which called f also calls, or else the frame that called f.
// A library calls every method that it can find, so without this the methods of a wrapper would nest in every order.
func (f *Frame) beside(fn *ir.Func, site Site) *Frame {
	wraps := slices.ContainsFunc(site.Library(), func(spec *library.Func) bool { return spec.Uses != 0 && !spec.May(library.Formats) })
	if wraps && f.Caller.Frame != nil && fn.Syntax == nil && len(f.Caller.Library()) > 0 {
		if i := slices.IndexFunc(f.Caller.Callees(), func(g *Frame) bool { return g.Func == fn }); i >= 0 {
			return f.Caller.Callees()[i]
		}
	}
	return f.Caller.Frame
}

// callBack calls the function o as a library would, with any arguments from the set pool, which gets the results.
func (a *Analysis) callBack(site Site, o *Object, pool Ref) {
	if o.Kind == Function && site.first(callKey{object: o}) {
		sig := o.reference.Underlying().(*types.Signature)
		a.callObject(o, a.callFrom(site, pool, typesOf(sig.Params()), typesOf(sig.Results())))
	}
}

func (a *Analysis) callFrom(site Site, pool Ref, params, results []types.Type) call {
	if site.Frame != a.outside {
		a.point(pool, a.wild(site, scratchPart, false).Whole())
	}
	c := call{site: site, again: true, async: slices.ContainsFunc(site.Library(), starts)}
	for _, t := range params {
		c.args = append(c.args, temporary(t))
		a.scatter(c.args[len(c.args)-1], pool)
	}
	for _, t := range results {
		c.results = append(c.results, temporary(t))
		a.gather(pool, c.results[len(c.results)-1])
	}
	return c
}

func typesOf(t *types.Tuple) []types.Type {
	var out []types.Type
	for v := range t.Variables() {
		out = append(out, v.Type())
	}
	return out
}

func starts(spec *library.Func) bool { return spec.May(library.Starts) }
