package pointsto

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A libraryCall is a call of a described function, with its arguments sorted by what happens to them.
type libraryCall struct {
	spec                        *library.Func
	read, written, used, filled []Ref
}

func (a *Analysis) callLibrary(spec *library.Func, pkg *types.Package, c call) {
	lc := libraryCall{spec: spec, read: c.args}
	if spec.Is(library.Shallow) {
		lc.read = nil
	}
	for i, arg := range c.args {
		switch {
		case slices.Contains(spec.Uses, i):
			lc.used = append(lc.used, arg)
		case slices.Contains(spec.Writes, i):
			lc.written = append(lc.written, arg)
		case spec.Fills >= 0 && i >= spec.Fills:
			lc.filled = append(lc.filled, arg)
		}
	}
	if spec.Is(library.Hidden) {
		lc.used = append(lc.used, at(a.stateOf(pkg).Whole(), nil))
	}
	if spec.Is(library.Stdin) {
		os, _ := a.Program.Script.Import(library.StdinFile.Path)
		stdin := os.Scope().Lookup(library.StdinFile.Name).(*types.Var)
		lc.used = append(lc.used, at(a.global(stdin).Whole(), stdin.Type()))
	}
	t := c.site.targets()
	t.library = append(t.library, lc)

	held := a.closure(c.args...)
	if spec.Is(library.Hidden) && !spec.Is(library.Fresh) {
		a.gather(held, lc.used[len(lc.used)-1])
	}
	a.libraryCallbacks(lc, c, held)
	a.libraryStores(lc, c.site, held)
	for i, r := range c.results {
		a.libraryResult(spec, c.site, fmt.Sprint("result", i), r, held)
	}
	if spec.Is(library.Lends) && len(c.results) > 0 && c.site.Stmt.Op != ir.Row {
		a.lend(spec, c)
	}
}

// A loan is a result that may be a view of a reader's buffer, and the function that returned it.
type loan struct {
	view Ref
	spec *library.Func
}

// lend makes the first result of a call a view of its receiver's buffer. In the whole program a reader's rows count as
// fresh, since package analysis follows those of a loop's own reader. Each later use of the reader still writes them.
func (a *Analysis) lend(spec *library.Func, c call) {
	if a.base == nil && spec.Is(library.Fresh) {
		a.each(c.args[0], func(l *Loc) { a.loans[l.Object] = append(a.loans[l.Object], loan{c.results[0], spec}) })
		return
	}
	lent := a.wild(c.site, "lent", false)
	a.point(c.results[0], lent.Whole())
	a.each(c.args[0], func(l *Loc) { a.fill(at(l, l.Type), lent) })
}

// pool returns the set from which a library takes the arguments of its callbacks: what it holds, and its own memory.
func (a *Analysis) pool(site Site, held Ref) Ref {
	pool := temporary(nil)
	a.feed(pool, held, nil)
	a.point(pool, a.wild(site, scratchPart, false).Whole())
	return pool
}

const scratchPart = "scratch"

// isScratch reports whether o is a library call's own memory, which includes the functions that it passes to callbacks.
func (o *Object) isScratch() bool {
	return o.Site.Frame != nil && o.Site.Frame.objects[objectKey{o.Site.Stmt, scratchPart}] == o
}

func (a *Analysis) wild(site Site, part string, external bool) *Object {
	o := site.object(part, Object{Kind: Wild, External: external})
	a.fill(at(o.Whole(), nil), o)
	return o
}

func (a *Analysis) libraryCallbacks(lc libraryCall, c call, held Ref) {
	site := c.site
	pool := a.pool(site, held)
	a.feed(held, pool, types.Universe.Lookup("error").Type()) // An error from a callback may be passed on.
	if lc.spec.Role != library.Inspect && slices.ContainsFunc(c.args, func(r Ref) bool { return r.typ == nil || ir.IsFunc(r.typ) }) {
		a.feed(held, pool, nil)
		a.each(held, func(l *Loc) { a.callBackAny(site, l.Object, pool) })
	}
	if lc.spec.Is(library.Formats) {
		a.each(held, func(l *Loc) { a.callBoxed(site, l.Object, library.FormatMethods, pool) })
	}
	if len(lc.filled) > 0 {
		a.each(a.closure(lc.filled...), func(l *Loc) { a.callBoxed(site, l.Object, library.FillMethods, pool) })
	}
	if len(lc.used) > 0 {
		a.each(a.closure(lc.used...), func(l *Loc) {
			if l.Object.Kind == Box {
				a.callMethods(site, l.Object.content, lc.spec.Calls(), false, pool)
			}
			a.callBackAny(site, l.Object, pool)
			if l.Object.Kind == Wild && len(site.Callees()) > 0 {
				a.feed(at(l, nil), pool, types.Universe.Lookup("error").Type())
			}
		})
	}
}

func (a *Analysis) callBackAny(site Site, o *Object, pool Ref) {
	if o == a.world {
		a.unknown(call{site: site, args: []Ref{pool}})
	}
	a.callBack(site, o, pool)
}

func (a *Analysis) callBoxed(site Site, o *Object, names []string, pool Ref) {
	if o == a.world {
		a.unknown(call{site: site})
	} else if o.Kind == Box {
		a.callMethods(site, o.content, names, true, pool)
	}
}

func (a *Analysis) libraryStores(lc libraryCall, site Site, held Ref) {
	if len(lc.filled) > 0 {
		made := a.wild(site, "filled", false)
		a.each(a.closure(lc.filled...), func(l *Loc) {
			if l.Object.Kind != Box && l.Object.Kind != Function {
				a.fill(at(l, l.Type), made)
			}
		})
	}
	a.each(a.closure(lc.used...), a.giveRoom)
	if !lc.spec.Is(library.Keeps) {
		return
	}
	keep := func(l *Loc) { a.scatter(at(l, l.Type), held) }
	for _, r := range lc.written {
		a.each(r, keep)
	}
	a.each(a.closure(lc.used...), keep)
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
func (a *Analysis) libraryResult(spec *library.Func, site Site, part string, result, held Ref) {
	for _, leaf := range a.leaves(result.typ) {
		r := result.sub(leaf.path, leaf.typ)
		isError := ir.IsError(leaf.typ)
		shares := !spec.Is(library.Fresh) && (!isError || len(spec.Uses) == 0)
		inner := a.wild(site, part+" inner", spec.Is(library.World))
		if spec.Is(library.Wears) {
			inner.wear = site.object(part+" wear", Object{Kind: Wild})
		}
		if shares {
			a.feed(at(inner.Whole(), nil), held, nil)
		}
		if ir.ElemOf(leaf.typ) == nil {
			a.point(r, inner.Whole())
		} else {
			l := a.allocate(site, part+leaf.path+leaf.typ.String(), r)
			l.Object.External = inner.External
			a.fill(at(l, l.Type), inner)
			if shares {
				a.scatter(at(l, l.Type), held)
			}
			if spec.Is(library.Hidden) && shares {
				a.point(at(a.stateOf(siteLibrary(site)).Whole(), nil), l)
			}
		}
		if isError && len(spec.Uses) > 0 {
			a.each(held, func(l *Loc) {
				if l.Object.Kind == Box && accepts(leaf.typ, l) || l.Object == a.world {
					a.point(r, l)
				}
			})
		} else if shares && !spec.Is(library.New) {
			a.feed(r, held, leaf.typ)
		}
	}
}

// stateOf returns the hidden state that the functions of a package use.
func (a *Analysis) stateOf(pkg *types.Package) *Object {
	return a.static(staticKey{state: library.StateOf(pkg)})
}

func siteLibrary(site Site) *types.Package {
	if ref, ok := site.Stmt.Callee.(*ir.FuncRef); ok {
		return ref.Object.Pkg()
	}
	return nil
}

// row models a part of the current row, which is new memory, and which may be decoded into the arguments.
func (a *Analysis) row(site Site, dst, args []Ref) {
	if spec := library.Of(&ir.Stmt{Op: ir.Call, Callee: site.Stmt.Callee}); spec != nil {
		a.callLibrary(spec, nil, call{site: site, args: append([]Ref{{typ: types.Typ[types.Int]}}, args...), results: dst})
	}
}
