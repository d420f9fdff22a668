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
	again         bool
}

// targets holds all that one statement calls.
type targets struct {
	frames  []*Frame
	library []libraryCall
	bodies  []Site
	worn    []*Loc // by calling a library's single-use iterators
	unknown bool
	seen    map[callKey]bool
}

type callKey struct {
	object *Object
	fn     *ir.Func
	spec   *library.Func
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
	spec := library.Describe(ref.Object)
	if a.vouched(ref.Object) {
		spec = library.Vouched()
	}
	if spec != nil {
		a.callLibrary(spec, ref.Object.Pkg(), c)
	} else if fn := a.Program.Func(ref); fn != nil {
		a.enter(fn, nil, c)
	} else {
		a.unknown(c)
	}
}

func (a *Analysis) invoke(method *types.Func, c call) {
	a.each(c.args[0], func(l *Loc) {
		c := c
		c.args = slices.Clone(c.args)
		switch o := l.Object; {
		case o == a.world:
			a.unknown(c)
		case o.Kind == Box:
			if fn := a.Program.Method(o.content, method.Pkg(), method.Name()); fn != nil {
				c.args[0] = at(l, o.content)
				a.enter(fn, nil, c)
			}
		case !c.site.first(callKey{spec: library.Dynamic(method.Name())}):
		case library.Dynamic(method.Name()) != nil:
			a.callLibrary(library.Dynamic(method.Name()), nil, c)
		default:
			a.unknown(c)
		}
	})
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
	case o == a.world:
		a.unknown(c)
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
		a.callLibrary(library.Opaque(), nil, c)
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
	f.Again = f.Again || c.again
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
	case len(a.Frames) < maxForeignFrames || len(a.Frames) < maxFrames && a.ledByUser(fn, site):
		f = a.newFrame(fn, site)
	default:
		if a.shared[fn] == nil {
			a.shared[fn] = a.newFrame(fn, Site{})
		}
		f = a.shared[fn]
		f.Again, f.Recursive = true, true
	}
	t.frames = append(t.frames, f)
	return f
}

// ledByUser reports whether the user's code has a part in calling fn from site, as it has none in initialising
// other people's packages.
func (a *Analysis) ledByUser(fn *ir.Func, site Site) bool {
	for ; site.Frame != nil; fn, site = site.Frame.Func, site.Frame.Caller {
		if fn.Syntax != nil && a.Program.Owns(fn.Package) {
			return true
		}
	}
	return a.base != nil || fn.Syntax != nil && a.Program.Owns(fn.Package)
}

// beside returns the frame of fn that the library which called f also calls, or else the frame that called f.
// A library calls every method that it can find, so without this the methods of a wrapper would nest in every order.
func (f *Frame) beside(fn *ir.Func, site Site) *Frame {
	wraps := slices.ContainsFunc(site.Library(), func(spec *library.Func) bool { return len(spec.Uses) > 0 && !spec.Is(library.Formats) })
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
	c := call{site: site, again: true}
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

// callMethods calls the methods of t that a library could find: those named, or all exported ones if names is nil.
// If deep, it also calls those of every type that reflection can reach from t.
func (a *Analysis) callMethods(site Site, t types.Type, names []string, deep bool, pool Ref) {
	seen := map[types.Type]bool{}
	var visit func(t types.Type)
	visit = func(t types.Type) {
		if seen[t] || types.IsInterface(t) {
			return
		}
		seen[t] = true
		if named := ir.NamedOf(t); named == nil || a.Program.Package(named.Obj().Pkg()) != nil {
			a.callOwnMethods(site, t, names, pool)
		} else if named.TypeArgs().Len() == 0 {
			return
		}
		if !deep {
			return
		}
		switch u := t.Underlying().(type) {
		case *types.Struct:
			for f := range u.Fields() {
				visit(f.Type())
			}
		case *types.Map:
			visit(u.Key())
		}
		if elem := ir.ElemOf(t); elem != nil {
			visit(elem)
		}
	}
	visit(t)
}

func (a *Analysis) callOwnMethods(site Site, t types.Type, names []string, pool Ref) {
	receivers := []types.Type{t}
	if _, ok := t.Underlying().(*types.Pointer); !ok {
		receivers = append(receivers, types.NewPointer(t))
	}
	for _, receiver := range receivers {
		for sel := range types.NewMethodSet(receiver).Methods() {
			m := sel.Obj()
			if !m.Exported() || names != nil && !slices.Contains(names, m.Name()) {
				continue
			}
			fn := a.Program.Method(receiver, m.Pkg(), m.Name())
			if !site.first(callKey{fn: fn}) {
				continue
			}
			var params []types.Type
			for _, v := range fn.Params {
				params = append(params, v.Typ)
			}
			a.enter(fn, nil, a.callFrom(site, pool, params, fn.Results))
		}
	}
}

// unknown models a call of code that we cannot see into.
func (a *Analysis) unknown(c call) {
	c.site.targets().unknown = true
	for _, arg := range c.args {
		a.gather(at(a.world.Whole(), nil), arg)
	}
	for _, r := range c.results {
		a.fill(r, a.world)
	}
}

// watchWorld lets unknown code follow, change and call all that it has been given.
func (a *Analysis) watchWorld() {
	given, anything := at(a.world.Whole(), nil), temporary(nil)
	a.point(anything, a.world.Whole())
	a.feed(given, anything, nil)
	a.each(given, func(l *Loc) {
		o := l.Object
		if o == a.world {
			return
		}
		if o.Kind != Function {
			a.gather(given, at(l, l.Type))
		}
		switch o.Kind {
		case Function:
			a.callBack(a.outside, o, anything)
		case Box:
			a.callMethods(a.outside, o.content, nil, true, given)
		default:
			a.fill(at(l, l.Type), a.world)
		}
	})
}
