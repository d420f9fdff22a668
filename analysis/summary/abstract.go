package summary

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// An abstraction turns the solution for one function into its description. Each step adds what it finds to spec, or
// gives the reason that no description can say it.
type abstraction struct {
	*job
	points *pointsto.Analysis
	params []*pointsto.Param // the last stands for what callbacks return
	spec   *library.Func

	escapedLocs []*pointsto.Loc
}

func (a *abstraction) describe() *library.Func {
	for site := range a.points.Sites() {
		if why := cmp.Or(a.calls(site), a.accesses(site)); why != "" {
			return opaque(why)
		}
	}
	if why := cmp.Or(a.sharing(), a.escapes()); why != "" {
		return opaque(why)
	}
	a.callbacks()
	a.work()
	slices.Sort(a.spec.Reads)
	return a.spec
}

// argOf returns the number of the parameter whose argument l is part of, or -1.
func (a *abstraction) argOf(l *pointsto.Loc) int { return slices.Index(a.params, l.Object.Param()) }

// returned reports whether l is what a function of the caller's has returned. It is not among the arguments.
func (a *abstraction) returned(l *pointsto.Loc) bool { return a.argOf(l) == len(a.params)-1 }

// argsIn returns the parameters whose arguments are among locs, and whether what callbacks return is too.
func (a *abstraction) argsIn(locs []*pointsto.Loc) (args library.Args, returned bool) {
	for _, l := range locs {
		if a.returned(l) {
			returned = true
		} else if i := a.argOf(l); i >= 0 {
			args |= library.Arg(i)
		}
	}
	return args, returned
}

// inherited are the hazards that a function has if it calls one that has them.
const inherited = library.World | library.Logs | library.Quits

// calls accounts for what a statement does by way of described functions, goroutines and channels.
func (a *abstraction) calls(site pointsto.Site) string {
	own := a.points.Own(site)
	switch {
	case own.Syncs:
		return "it uses goroutines, channels or locks"
	case own.Caller:
		return "it looks at its caller"
	}
	if own.World {
		a.spec.Allow(library.World)
	}
	if own.Exits {
		a.spec.Allow(library.Quits)
	}
	for _, callee := range site.Library() {
		switch role := callee.Role; {
		case callee.May(library.Hidden | library.Stdin):
			return library.ChangesState
		case role == library.Open || role == library.Create || role == library.Alter || role == library.Seek:
			return library.ChangesFiles
		case callee.May(library.Lends|library.Wears) && a.outlives(site):
			return "it hands out a buffer or an iterator that changes"
		}
		a.spec.Allow(inherited &^ callee.RuledOut)
		if callee.May(library.Keeps) && callee.Writes|callee.Uses == 0 { // It may hold on to strings, somewhere.
			a.spec.Allow(library.Keeps)
		}
	}
	handling := site.Handling()
	fills, fillsReturned := a.argsIn(handling.Fills)
	formats, formatsReturned := a.argsIn(handling.Formats)
	called, _ := a.argsIn(handling.Calls)
	if a.spec.Fills |= fills; fillsReturned {
		return "it decodes into what a function of its caller's has returned"
	}
	if formats != 0 || formatsReturned {
		a.spec.Allow(library.Formats)
	}
	if called != 0 {
		a.spec.Allow(library.Recalls)
	}
	if used, _ := a.argsIn(handling.Uses); used != 0 {
		a.spec.Uses |= used
		if slices.ContainsFunc(site.Library(), func(f *library.Func) bool { return f.May(library.Drains) || f.Calls() != nil }) {
			a.spec.Allow(library.Drains)
		}
	}
	return ""
}

// outlives reports whether a result of the statement may be seen once the function has returned.
func (a *abstraction) outlives(site pointsto.Site) bool {
	return slices.ContainsFunc(a.escaped(), func(l *pointsto.Loc) bool { return l.Object.Site == site })
}

// accesses accounts for the memory that a statement reads and writes, other than the function's own.
func (a *abstraction) accesses(site pointsto.Site) string {
	own := a.points.Own(site)
	for _, read := range own.Reads {
		if path := read.Loc.Object.Library; path != "" && !library.Stateless(path) && !slices.Contains(a.spec.Reads, path) {
			a.spec.Reads = append(a.spec.Reads, path)
		}
	}
	for _, write := range own.Writes {
		l := write.Loc
		switch i := a.argOf(l); {
		case l.Object.Library != "":
			return library.ChangesState
		case a.returned(l):
			return "it changes what a function of its caller's has returned"
		case i < 0:
			continue
		case l.Object == a.params[i].Top:
			a.spec.Writes |= library.Arg(i)
		default:
			a.spec.Uses |= library.Arg(i)
		}
		if a.storesReference(site) {
			a.spec.Allow(library.Keeps)
		}
	}
	return ""
}

// storesReference reports whether what a statement writes may be a reference or a string.
func (a *abstraction) storesReference(site pointsto.Site) bool {
	switch s := site.Stmt; {
	case s.Op == ir.Store:
		return a.points.HoldsReference(s.Place.Typ) && !ir.IsZero(s.Args[0])
	case s.Op == ir.Update:
		return a.points.HoldsReference(s.Args[1].Type()) || a.points.HoldsReference(s.Args[2].Type())
	case s.IsBuiltin("append", "copy"):
		return a.points.HoldsReference(ir.ElemOf(s.Args[0].Type()))
	}
	return slices.ContainsFunc(site.Library(), func(f *library.Func) bool { return f.May(library.Keeps) })
}

// given returns all that the arguments lead to when the function returns.
func (a *abstraction) given() []*pointsto.Loc {
	var tops []*pointsto.Loc
	for _, p := range a.params {
		tops = append(tops, p.Top.Whole(), p.Deep.Whole())
	}
	return a.points.Reach(tops)
}

// escaped returns all that the caller may hold when the function has returned or panicked.
func (a *abstraction) escaped() []*pointsto.Loc {
	if a.escapedLocs == nil {
		a.escapedLocs = a.points.Reach(slices.Concat(slices.Concat(a.points.Root.Results()...), a.points.Panics(), a.given()))
	}
	return a.escapedLocs
}

// sharing finds what the results may share with the arguments, and with the package's variables.
func (a *abstraction) sharing() string {
	given := map[*pointsto.Object]bool{}
	for _, l := range a.given() {
		given[l.Object] = true
		if l.Object.Library != "" && !isError(l) && !library.Stateless(l.Object.Library) && a.spec.Writes|a.spec.Uses != 0 {
			a.spec.Allow(library.Global | library.Keeps)
		}
	}
	isGiven := func(l *pointsto.Loc) bool {
		return given[l.Object] && l.Object.Library == "" || l.Object.Param() != nil
	}
	isGlobal := func(l *pointsto.Loc) bool { return l.Object.Library != "" && !isError(l) }
	if !a.mixed {
		a.spec.Guarantees |= library.Fresh | library.New
	}
	for i, tops := range a.points.Root.Results() {
		all := a.points.Reach(tops)
		if slices.ContainsFunc(all, isGiven) {
			a.spec.Guarantees &^= library.Fresh
		}
		if slices.ContainsFunc(tops, isGiven) || slices.ContainsFunc(tops, isGlobal) {
			a.spec.Guarantees &^= library.New
		}
		if slices.ContainsFunc(all, isGlobal) {
			a.spec.Allow(library.Global)
		}
		if ir.IsError(a.points.Root.Func.Results[i]) && slices.ContainsFunc(all, embedsMemory) && slices.ContainsFunc(all, isGiven) {
			a.spec.Allow(library.Embeds)
		}
	}
	for _, l := range a.escaped() {
		if path := l.Object.Library; isGlobal(l) && !library.Stateless(path) && !slices.Contains(a.spec.Reads, path) {
			a.spec.Reads = append(a.spec.Reads, path)
		}
	}
	// The caller may recover the value of a panic, which would be one more result.
	for _, l := range a.points.Panics() {
		if l.Object.Param() != nil || l.Object.Kind == pointsto.Box && embedsMemory(l) && slices.ContainsFunc(a.points.Reach([]*pointsto.Loc{l}), isGiven) {
			return "it panics with what it was given"
		}
	}
	return ""
}

func isError(l *pointsto.Loc) bool {
	return l.Object.Variable != nil && ir.IsError(l.Object.Variable.Type())
}

// embedsMemory reports whether l, which is part of an error, has a field that is neither a string nor an error, and that
// leads to other memory.
func embedsMemory(l *pointsto.Loc) bool {
	t := l.Type
	if t != nil && l.Object.Kind == pointsto.Box && ir.NamedOf(t) != nil {
		t = ir.NamedOf(t) // The pointer to the error's own struct does not count.
	}
	return t != nil && ir.Holds(t, func(t types.Type) bool { return ir.IsReference(t) && !ir.IsError(t) })
}

// escapes looks for code that the caller may come to hold, as a function or behind an interface. The caller takes any
// such value for one that the table's owner "interface" describes, so only plain data and harmless errors may escape.
//
// An error's methods are summarised "inside", with this step left out, since they may return more such errors.
func (a *abstraction) escapes() string {
	if a.key.inside {
		return ""
	}
	for _, l := range a.escaped() {
		switch o := l.Object; {
		case o.HidesCode():
			return "it hands out code that its package keeps"
		case o.Kind == pointsto.Function && !o.IsLoopBody():
			return "it hands out a function"
		case o.Kind == pointsto.Box && !a.harmless(o.Dynamic()):
			return "it hands out code behind an interface"
		}
	}
	return ""
}

// harmless reports whether t has no methods, or is an error or the like whose methods only read it.
func (a *abstraction) harmless(t types.Type) bool {
	for selection := range a.MethodSet(t).Methods() {
		method := selection.Obj().(*types.Func)
		if !method.Exported() {
			continue
		}
		spec := library.Describe(method, a.Ref(method).Version)
		if k := keyOf(method); spec == nil {
			k.inside = true
			spec = a.need(k)
		}
		if spec.May(^(library.Formats|library.Global|library.Product|library.Adds|library.Embeds)&library.AllHazards) ||
			spec.Writes|spec.Uses|spec.Fills|spec.Sized != 0 ||
			slices.ContainsFunc(spec.Invokes, func(i library.Invocation) bool { return !slices.Contains(library.FormatMethods, i.Method) }) {
			return false
		}
	}
	return true
}

// callbacks lists the code of the caller's that the function may call.
func (a *abstraction) callbacks() {
	for i, p := range a.params {
		if i == len(a.params)-1 {
			i = library.Returned
		}
		if p.Called {
			a.spec.Allow(library.Recalls)
		}
		for _, invocation := range p.Invokes {
			invocation.Arg = i
			a.spec.Invokes = append(a.spec.Invokes, invocation)
		}
	}
}

// work finds how long the function may take, whether it may panic, and how its floats may be rounded.
func (a *abstraction) work() {
	root, spec := a.points.Root, a.spec
	fn := root.Func
	spec.Cost, spec.Bytes = max(a.FrameCost(root), 1), a.FrameAllocation(root)
	bound := a.FrameBound(root)
	if spec.Sized = bound.Needs; bound.Ending != analysis.Bounded {
		spec.Allow(library.Endless)
	} else if bound.Steep {
		spec.Allow(library.Steep)
	}
	if !fn.Generic && !a.FrameMayPanic(root) {
		spec.Guarantees |= library.Total
	}
	modest := true
	for i, t := range fn.Results {
		if ir.Is(t, types.IsInteger) {
			result := a.ModestResult(root, i)
			modest = modest && result.Ending == analysis.Bounded && !result.Steep && !a.needsFields(result.Needs)
		}
	}
	if modest {
		spec.Guarantees |= library.Modest
	}
	// A stand-in may not be a float where the real type argument is.
	floats := func(v *ir.Var) bool { return ir.Holds(v.Typ, ir.IsFloat) }
	if analysis.MayInline(fn) && (a.ReturnsProduct(root) || fn.Generic) {
		spec.Allow(library.Product)
	}
	if analysis.MayInline(fn) && (slices.ContainsFunc(fn.Params, floats) || fn.Generic) {
		spec.Allow(library.Adds)
	}
}

// needsFields reports whether one of the parameters is not itself a number.
func (a *abstraction) needsFields(params library.Args) bool {
	for i, v := range a.points.Root.Func.Params {
		if params.Has(i) && !ir.Is(v.Typ, types.IsInteger) {
			return true
		}
	}
	return false
}
