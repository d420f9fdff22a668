package pointsto

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A libraryCall is a call of a described function, with its arguments sorted by what happens to them.
type libraryCall struct {
	spec                        *library.Func
	args                        []Ref
	read, written, used, filled []Ref
	state                       []Ref // of packages, which it reads or may return
}

// callsBack reports whether the call may call the functions that its arguments lead to.
func (c *libraryCall) callsBack() bool {
	return c.spec.May(library.Recalls) ||
		c.spec.Role != library.Inspect && slices.ContainsFunc(c.args, func(r Ref) bool { return r.typ == nil || ir.IsFunc(r.typ) })
}

// callLibrary models a call of a described function. Ref names it, unless it is called on a value that a library made.
//
// The model starts from the worst case. All that the arguments lead to forms one set, "held", from which callbacks get
// their arguments, and which results and written memory may point into. Only a guarantee takes any of that away.
func (a *Analysis) callLibrary(spec *library.Func, ref *ir.FuncRef, c call) {
	lc := a.sortArguments(spec, ref, c)
	t := c.site.targets()
	t.library = append(t.library, lc)
	var kept []Ref
	for i, arg := range c.args {
		if !spec.Drops.Has(paramOf(ref, i)) {
			kept = append(kept, arg)
		}
	}
	held := a.closure(kept...)
	if spec.May(library.Hidden) && !spec.Is(library.Fresh) {
		a.gather(held, at(a.stateOf(ref.Object.Pkg().Path()).Whole(), nil))
	}
	if spec.May(library.Global) && spec.May(library.Keeps|library.Recalls) {
		a.feed(held, a.closure(lc.state...), nil)
	}
	a.libraryCallbacks(&lc, ref, c, held)
	a.libraryStores(&lc, c.site, held)
	for i, r := range c.results {
		if i == 0 && spec.Is(library.Receiver) {
			a.flow(r, c.args[0])
		} else if spec.Is(library.Picks) {
			a.pick(&lc, c.site, r, held)
		} else {
			a.libraryResult(&lc, ref, c.site, resultPart(i), r, held)
		}
	}
	if spec.May(library.Lends) && len(c.results) > 0 && c.site.Stmt.Op != ir.Row {
		a.lend(spec, c)
	}
}

func (a *Analysis) sortArguments(spec *library.Func, ref *ir.FuncRef, c call) libraryCall {
	lc := libraryCall{spec: spec, args: c.args, read: c.args}
	if spec.Is(library.Shallow) {
		lc.read = nil
	}
	for i, arg := range c.args {
		i = paramOf(ref, i)
		if spec.Uses.Has(i) {
			lc.used = append(lc.used, arg)
		} else if spec.Writes.Has(i) {
			lc.written = append(lc.written, arg)
		}
		if spec.Fills.Has(i) {
			lc.filled = append(lc.filled, arg)
		}
	}
	if spec.May(library.Hidden) {
		lc.used = append(lc.used, at(a.stateOf(ref.Object.Pkg().Path()).Whole(), nil))
	}
	if spec.May(library.Stdin) {
		os, _ := a.Program.Script.Import(library.StdinFile.Path)
		stdin := os.Scope().Lookup(library.StdinFile.Name).(*types.Var)
		lc.used = append(lc.used, at(a.global(stdin).Whole(), stdin.Type()))
	}
	paths := spec.Reads
	if spec.May(library.Global) {
		paths = append(slices.Clone(paths), ref.Object.Pkg().Path())
	}
	for _, path := range paths {
		lc.state = append(lc.state, at(a.stateOf(path).Whole(), nil))
	}
	return lc
}

// paramOf returns the parameter that takes argument i of a call. A variadic one takes all that are left.
func paramOf(ref *ir.FuncRef, i int) int {
	if ref == nil {
		return min(i, library.MaxArgs-1)
	}
	sig := ref.Object.Signature()
	if sig.Recv() != nil {
		return min(i, sig.Params().Len())
	}
	return min(i, sig.Params().Len()-1)
}

// A loan is a result that may be a view of a reader's buffer, and the function that returned it.
type loan struct {
	view Ref
	spec *library.Func
}

// lend makes the first result of a call a view of its receiver's buffer. In the whole program a reader's rows count as
// fresh, since package normalise follows those of a loop's own reader. Each later use of the reader still writes them.
func (a *Analysis) lend(spec *library.Func, c call) {
	if a.base == nil && a.params == nil && spec.Is(library.Fresh) {
		a.each(c.args[0], func(l *Loc) { a.loans[l.Object] = append(a.loans[l.Object], loan{c.results[0], spec}) })
		return
	}
	lent := a.wild(c.site, "lent", false)
	a.point(c.results[0], lent.Whole())
	a.each(c.args[0], func(l *Loc) { a.fill(at(l, l.Type), lent) })
}

// pool returns the set from which a library takes the arguments of its callbacks: what it holds. Once there
// is a callback, callFrom adds the library's own memory.
func (a *Analysis) pool(held Ref) Ref {
	pool := temporary(nil)
	a.feed(pool, held, nil)
	return pool
}

// These name the memory that a library call uses while it runs, and that it leaves in what it changes.
const scratchPart, storedPart = "scratch", "stored"

// resultPart names the memory of a call's result, and innerPart, added to that, all that it leads to.
func resultPart(i int) string { return fmt.Sprint("result", i) }

const innerPart = " inner"

// isScratch reports whether o is a library call's own memory, which includes the functions that it passes to callbacks.
func (o *Object) isScratch() bool {
	return o.Site.Frame != nil && o.Site.Frame.objects[objectKey{o.Site.Stmt, scratchPart}] == o
}

func (a *Analysis) wild(site Site, part string, external bool) *Object {
	o := site.object(part, Object{Kind: Wild, External: external})
	a.fill(at(o.Whole(), nil), o)
	return o
}

// libraryCallbacks calls the functions and methods that a described call may.
func (a *Analysis) libraryCallbacks(lc *libraryCall, ref *ir.FuncRef, c call, held Ref) {
	spec, site := lc.spec, c.site
	if !lc.callsBack() && !spec.May(library.Formats) && len(lc.filled)+len(lc.used)+len(spec.Invokes) == 0 {
		return
	}
	pool := a.pool(held)
	a.feedErrors(held, pool) // An error from a callback may be passed on.
	if lc.callsBack() || len(spec.Invokes) > 0 || len(lc.used) > 0 && !spec.Is(library.Fresh) {
		a.feed(held, pool, nil) // So may anything else that it returns.
	}
	// hidden models what the library may call in a wild object, which is nothing unless that hides code.
	hidden := func(o *Object, pool Ref) {
		if o.Kind == Wild && o.param == nil {
			a.callsHidden(o, nil, call{site: site, args: []Ref{pool}})
		}
	}
	methods := func(set, pool Ref, m methodSearch) {
		m.receivers, m.pool = pool, pool
		a.each(set, func(l *Loc) {
			if hidden(l.Object, pool); l.Object.Kind == Box {
				a.callMethods(site, l.Object, m)
			}
		})
	}
	if lc.callsBack() {
		arguments := a.interior(pool)
		a.feed(pool, arguments, nil)
		a.each(held, func(l *Loc) {
			hidden(l.Object, pool)
			a.callBack(site, l.Object, arguments)
		})
	}
	if spec.May(library.Formats) {
		methods(held, pool, methodSearch{names: library.FormatMethods, deep: true, standardKnown: true})
	}
	if len(lc.filled) > 0 {
		filled, given := a.closure(lc.filled...), pool
		if spec.Role == library.Decode { // A target's methods get bytes, and never the stream.
			given = a.pool(filled)
			a.feedErrors(held, given)
		}
		methods(filled, given, methodSearch{names: library.FillMethods, deep: true, standardKnown: true})
	}
	if len(lc.used) > 0 {
		used := a.closure(lc.used...)
		methods(used, pool, methodSearch{names: spec.Calls(), direct: spec.Calls() != nil})
		if spec.Calls() != nil && spec.Role != library.Close { // A reader may be a tee. A standard writer does no more than be used.
			methods(used, pool, methodSearch{names: []string{library.Write}, direct: true, standardKnown: true})
		}
		a.each(used, func(l *Loc) {
			if a.callBack(site, l.Object, pool); l.Object.Kind == Wild && !l.Object.sealed && !l.Object.IsError() && len(site.Callees()) > 0 {
				a.feedErrors(at(l, nil), pool)
			}
		})
	}
	for _, invocation := range spec.Invokes {
		a.libraryInvokes(invocation, ref, c, pool)
	}
}

// feedErrors adds the errors in one set to another.
func (a *Analysis) feedErrors(to, from Ref) {
	a.each(from, func(l *Loc) {
		if o := l.Object; o.Kind == Box && a.accepts(errorType, l) || o.isError || o.hidesCode || o.holder != nil && o == o.holder.code {
			a.point(to, l)
		}
	})
}

// libraryInvokes calls a method that a summarised function calls through an interface, or on a type parameter.
func (a *Analysis) libraryInvokes(invocation library.Invocation, ref *ir.FuncRef, c call, pool Ref) {
	site, name := c.site, invocation.Method
	m := methodSearch{names: []string{name}, receivers: pool, pool: pool, exact: true}
	for _, t := range cmp.Or(ref, new(ir.FuncRef)).TypeArgs {
		a.callMethodsOf(site, t, &m, map[types.Type]bool{})
	}
	values := temporary(nil)
	for i, arg := range c.args {
		if paramOf(ref, i) == invocation.Arg {
			a.gather(values, arg)
		}
	}
	if invocation.Arg == library.Returned {
		a.feed(values, pool, nil)
	}
	if invocation.Deep {
		values = a.closure(values)
	}
	a.each(values, func(l *Loc) {
		on := temporary(nil)
		a.point(on, l)
		switch o, inner := l.Object, (call{site: site, args: []Ref{on, pool}, results: []Ref{pool}}); {
		case o.Kind == Box:
			a.callMethods(site, o, m)
		case o.Kind != Wild || o.isScratch():
		case a.callsHidden(o, types.NewFunc(token.NoPos, nil, name, nil), inner):
		case library.Dynamic(name) == nil:
			a.callOpaque(inner, makerOf(o), "nothing describes the method "+name)
		case site.first(callKey{object: o, method: name}):
			inner.results = nil
			a.callLibrary(library.Dynamic(name), nil, inner)
		}
	})
}

// libraryStores models the references that a described call leaves in the memory that it changes.
func (a *Analysis) libraryStores(lc *libraryCall, site Site, held Ref) {
	if len(lc.filled) > 0 {
		made := a.wild(site, "filled", false)
		a.each(a.closure(lc.filled...), func(l *Loc) {
			if l.Object.Kind != Box && l.Object.Kind != Function && !l.Object.IsError() {
				a.fill(at(l, l.Type), made)
			}
		})
	}
	if len(lc.used) > 0 {
		a.each(a.closure(lc.used...), a.giveRoom)
	}
	if !lc.spec.May(library.Keeps) {
		return
	}
	keep := func(l *Loc) {
		if l.Object.Kind == Box || l.Object.Kind == Function || l.Object.sealed || l.Object.IsError() {
			return
		}
		a.scatter(at(l, l.Type), held)
		if l.Object.Kind != Wild && !a.declaresAll(l.Type) { // It may put memory of its own there too.
			stored := a.wild(site, storedPart, false)
			a.fill(at(l, l.Type), stored)
			a.feed(at(stored.Whole(), nil), held, nil)
		}
	}
	for _, r := range lc.written {
		a.each(r, keep)
	}
	a.each(a.closure(lc.used...), keep)
}

// declaresAll reports whether t, or what it points to, is a type of the script's, of which no library can make a value.
func (a *Analysis) declaresAll(t types.Type) bool {
	named := ir.NamedOf(t)
	return named != nil && a.params == nil && a.Program.Package(named.Obj().Pkg()) != nil && !types.IsInterface(named)
}

// giveRoom models the arrays that a library allocates for one of its structs, such as the digits of a big.Int.
// They count as part of the struct, so a copy of it, which shares them, leads back there.
func (a *Analysis) giveRoom(l *Loc) {
	if l.Object.Kind != Storage || l.Type == nil {
		return
	}
	t, _ := innermost(l.Type).(*types.Struct)
	for i := 0; t != nil && i < t.NumFields(); i++ {
		f := t.Field(i)
		if f.Exported() || a.Program.Package(f.Pkg()) != nil {
			continue
		}
		for _, leaf := range a.leaves(f.Type()) {
			if ir.IsSlice(leaf.typ) {
				a.point(at(l, l.Type).sub(fieldPath(i)+leaf.path, leaf.typ), l)
			}
		}
	}
}

// libraryResult gives a result new memory and, unless it is fresh, lets it share what the call held.
func (a *Analysis) libraryResult(lc *libraryCall, ref *ir.FuncRef, site Site, part string, result, held Ref) {
	spec := lc.spec
	for _, leaf := range a.leaves(result.typ) {
		r := result.sub(leaf.path, leaf.typ)
		if ir.IsError(leaf.typ) && !a.Strings && !spec.May(library.Embeds) && !lc.mayPassErrors() {
			a.point(r, a.plainError().Whole())
			continue
		}
		inner := a.wild(site, part+innerPart, spec.May(library.World))
		inner.sealed = spec.Is(library.Sealed)
		if ir.IsError(leaf.typ) && !spec.May(library.Embeds) {
			a.libraryError(lc, inner, r, held)
			continue
		}
		inner.reference = leaf.typ
		if spec.May(library.Wears) {
			inner.wear = site.object(part+" wear", Object{Kind: Wild})
		}
		shared := temporary(nil)
		if !spec.Is(library.Fresh) {
			a.feed(shared, held, nil)
		}
		if spec.May(library.Global) {
			a.feed(shared, a.closure(lc.state...), nil)
		}
		holdsCode := mayLeadToCode(leaf.typ)
		a.each(shared, func(l *Loc) {
			if kind := l.Object.Kind; holdsCode || kind != Box && kind != Function && (kind == Wild || !ir.IsString(leaf.typ)) {
				a.point(at(inner.Whole(), nil), l)
			}
		})
		if ir.ElemOf(leaf.typ) == nil {
			inner.isError = inner.isError || types.AssignableTo(errorType, leaf.typ) || types.AssignableTo(leaf.typ, errorType)
			a.point(r, inner.Whole())
		} else {
			l := a.allocate(site, part+leaf.path+leaf.typ.String(), r)
			l.Object.External, l.Object.sealed = inner.External, inner.sealed
			a.fill(at(l, l.Type), inner)
			a.scatter(at(l, l.Type), shared)
			if spec.May(library.Hidden) && !spec.Is(library.Fresh) {
				a.point(at(a.stateOf(ref.Object.Pkg().Path()).Whole(), nil), l)
			}
		}
		if !spec.Is(library.New) && ir.ElemOf(leaf.typ) != nil {
			a.feed(r, a.interior(shared), leaf.typ)
		} else if !spec.Is(library.New) {
			a.feed(r, shared, leaf.typ)
		}
	}
}

// pick models a result that is one of the values which the call holds or uses, or else a default that leads nowhere.
func (a *Analysis) pick(lc *libraryCall, site Site, result, held Ref) {
	a.fill(result, a.wild(site, "default", lc.spec.May(library.World)))
	for _, used := range lc.used {
		a.each(used, func(l *Loc) { a.point(result, l) })
	}
	a.each(held, func(l *Loc) {
		o := l.Object
		// A library's value behind an interface is one of this type only if an assignment or an assertion can make it so.
		unrelated := o.Kind == Wild && o.holder == nil && !o.hidesCode && (o.reference == nil || !types.IsInterface(o.reference) ||
			!types.AssignableTo(o.reference, result.typ) && !types.AssignableTo(result.typ, o.reference))
		if !unrelated && a.accepts(result.typ, l) {
			a.point(result, l)
		}
	})
}

// mayPassErrors reports whether an error that the call returns may be, or wrap, one from elsewhere.
func (c *libraryCall) mayPassErrors() bool {
	return !c.spec.Is(library.Fresh) || len(c.used)+len(c.spec.Invokes) > 0 || c.callsBack()
}

// plainError returns the one object for all errors that hold nothing. They never change, so they need not be told apart.
func (a *Analysis) plainError() *Object {
	o := a.static(staticKey{state: "error"}, "")
	o.External, o.isError, o.reference = false, true, errorType
	return o
}

// libraryError models an error that a described call returns: its own, or one that it holds, as it is or wrapped.
// Types bound it, since an error that quotes a path or a cell leads to no file and no reader.
func (a *Analysis) libraryError(lc *libraryCall, own *Object, r, held Ref) {
	own.isError, own.reference = true, cmp.Or(own.reference, errorType)
	a.point(r, own.Whole())
	spec := lc.spec
	if spec.May(library.Quotes) {
		a.gather(at(own.Whole(), nil), lc.args[0])
	}
	if !lc.mayPassErrors() {
		return
	}
	a.each(held, func(l *Loc) {
		o := l.Object
		passed := o.Kind == Box && a.accepts(errorType, l) || o.holder != nil && o == o.holder.code
		if !spec.Is(library.Fresh) && o.Kind == Wild && (o.isError || o.hidesCode || a.Strings) {
			passed = true
		}
		if passed {
			if a.point(at(own.Whole(), nil), l); !spec.Is(library.New) {
				a.point(r, l)
			}
		}
	})
}

// row models a part of the current row, which is new memory, and which may be decoded into the arguments.
func (a *Analysis) row(site Site, dst, args []Ref) {
	s := site.Stmt
	if spec := library.Of(&ir.Stmt{Op: ir.Call, Callee: s.Callee}); spec != nil {
		if s.RowOp != ir.RowUnmarshal { // The function's first operand, a reader or a buffer, is the runtime's business.
			args = append([]Ref{{typ: types.Typ[types.Int]}}, args...)
		}
		a.callLibrary(spec, s.Callee.(*ir.FuncRef), call{site: site, args: args, results: dst})
		if a.Strings && s.Decode&ir.DecodeViews != 0 {
			text := site.object("text", Object{Kind: Wild, isText: true})
			a.each(args[1], func(l *Loc) { a.fill(at(l, l.Type), text) })
		}
	} else if a.Strings && len(dst) > 0 && ir.IsString(dst[0].typ) {
		a.point(dst[0], site.object("", Object{Kind: Wild, isText: true}).Whole())
	}
}
