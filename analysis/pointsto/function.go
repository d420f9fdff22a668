package pointsto

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/lower"
)

// A Param is a parameter of a function that is analysed alone. Nothing is known of its argument, so two wild objects
// stand for that, and what the function would call on them is only noted.
type Param struct {
	Top  *Object // what the argument points to
	Deep *Object // all that is further away

	Called  bool                 // it is a function, or leads to one, that may be called
	Invokes []library.Invocation // whose Arg is not set
}

// AnalyzeAlone solves one function of a library, for any arguments. It returns a Param for each parameter and, last, one
// for what the functions among the arguments return. Its error is ErrBudget, or an *OpaqueError for the first opaque call.
func AnalyzeAlone(p *lower.Program, fn *ir.Func, c Config) (*Analysis, []*Param, error) {
	a := newAnalysis(p, c)
	err := a.run(func() {
		for range len(fn.Params) + 1 {
			param := new(Param)
			param.Top, param.Deep = &Object{Kind: Wild, param: param}, &Object{Kind: Wild, param: param}
			a.fill(at(param.Top.Whole(), nil), param.Deep)
			a.fill(at(param.Deep.Whole(), nil), param.Deep)
			a.params = append(a.params, param)
		}
		a.returnedError = &Object{Kind: Wild, param: a.params[len(fn.Params)], isError: true, reference: errorType}
		a.fill(at(a.returnedError.Whole(), nil), a.params[len(fn.Params)].Deep)
		a.Root = a.newFrame(fn, Site{})
		for i, v := range fn.Params {
			a.fill(a.Ref(a.Root, v), a.params[i].Top)
		}
	})
	return a, a.params, err
}

// Results returns what the results of the frame's function may point to, one list for each.
func (f *Frame) Results() [][]*Loc {
	var locs [][]*Loc
	for _, r := range f.results {
		locs = append(locs, f.Analysis.PointsTo(r))
	}
	return locs
}

// Contents returns what the references in l may point to.
func (a *Analysis) Contents(l *Loc) []*Loc { return a.PointsTo(at(l, l.Type)) }

// Panics returns the values that the function may panic with.
func (a *Analysis) Panics() []*Loc { return a.PointsTo(at(a.panics(), nil)) }

// Param returns the parameter whose argument o stands for, or nil.
func (o *Object) Param() *Param { return o.param }

// HidesCode reports whether o may hold functions or methods that no description covers.
func (o *Object) HidesCode() bool { return o.hidesCode }

// IsError reports whether o is an error that a library made.
func (o *Object) IsError() bool { return o.isError && o.reference == errorType }

// IsLoopBody reports whether o is the body of a range over a function, which cannot be called once the loop has ended.
func (o *Object) IsLoopBody() bool { return o.callee.body.Frame != nil }

// callParam notes a call of a function that the caller supplies or, if method is not nil, of a method of its value.
// That code may keep and change what it is passed, and may return anything that the caller has.
func (a *Analysis) callParam(o *Object, method *types.Func, c call) {
	returned := a.params[len(a.params)-1]
	switch p := o.param; {
	case method == nil:
		p.Called = true
	case !method.Exported():
		panic(abort{&OpaqueError{c.site, "it calls the method " + method.Name() + " through an interface"}})
	default:
		if call := (library.Invocation{Deep: o != p.Top, Method: method.Name()}); !slices.Contains(p.Invokes, call) {
			p.Invokes = append(p.Invokes, call)
		}
		c.args = c.args[1:]
	}
	t := c.site.targets()
	t.callsParam = true
	a.each(a.closure(c.args...), func(l *Loc) {
		switch passed := l.Object; {
		case passed.param != nil:
		case passed.IsLoopBody():
			a.callBack(c.site, passed, at(returned.Top.Whole(), nil))
		default:
			if a.point(at(returned.Top.Whole(), nil), l); passed.Kind != Box && passed.Kind != Function && passed.Library == "" {
				a.fill(at(l, l.Type), returned.Deep)
			}
		}
	})
	for _, r := range c.results {
		if r.typ != nil && ir.IsError(r.typ) {
			a.fill(r, a.returnedError)
		} else {
			a.fill(r, returned.Deep)
		}
	}
}

// CallsParam reports whether s calls code that the caller of the function which is analysed alone supplies.
func (s Site) CallsParam() bool {
	return s.Frame.calls[s.Stmt] != nil && s.Frame.calls[s.Stmt].callsParam
}

// A Handling is what a described call does to the arguments of a function that is analysed alone.
type Handling struct {
	Formats, Calls, Fills, Uses []*Loc
}

// Handling returns the memory that the described functions which s calls may format, call, decode into and use.
func (s Site) Handling() Handling {
	var h Handling
	a := s.Frame.Analysis
	if t := s.Frame.calls[s.Stmt]; t != nil {
		for _, c := range t.library {
			all := a.reachOf(c.args)
			if c.spec.May(library.Formats) {
				h.Formats = append(h.Formats, all...)
			}
			if c.callsBack() {
				h.Calls = append(h.Calls, all...)
			}
			h.Fills, h.Uses = append(h.Fills, a.reachOf(c.filled)...), append(h.Uses, a.reachOf(c.used)...)
		}
	}
	return h
}

func (a *Analysis) reachOf(refs []Ref) []*Loc {
	var locs []*Loc
	for _, ref := range refs {
		locs = append(locs, a.PointsTo(ref)...)
	}
	return a.Reach(locs)
}
