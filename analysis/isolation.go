package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// Isolated returns an error unless calls of fn, each given new memory, can affect neither each other nor
// the world outside. They may then run side by side and in any order. The error completes "it ...".
func (f *Facts) Isolated(fn *types.Func) error {
	_, err := f.isolate(fn)
	return err
}

// isolate is Isolated, and also returns a frame that makes one call.
func (f *Facts) isolate(fn *types.Func) (*pointsto.Frame, error) {
	if f.Unsafe != nil {
		return nil, fmt.Errorf("may reach any memory, by package unsafe (%s)", f.Script.Fset.Position(f.Unsafe.Pos()))
	}
	root, call := &ir.Func{Name: "call", Package: fn.Pkg()}, &ir.Stmt{Op: ir.Call, Callee: f.Ref(fn), Pos: fn.Pos()}
	params := slices.Collect(fn.Signature().Params().Variables())
	if recv := fn.Signature().Recv(); recv != nil {
		params = slices.Insert(params, 0, recv)
	}
	for _, param := range params {
		arg := &ir.Var{Typ: param.Type()}
		made := &ir.Stmt{Op: ir.Literal, Dst: []*ir.Var{arg}}
		if pointer, ok := arg.Typ.Underlying().(*types.Pointer); ok {
			made.Op, made.Args = ir.New, []ir.Value{ir.Zero(pointer.Elem())}
		}
		root.Body, call.Args = append(root.Body, made), append(call.Args, arg)
	}
	for result := range fn.Signature().Results().Variables() {
		call.Dst = append(call.Dst, &ir.Var{Typ: result.Type()})
	}
	root.Body = append(root.Body, call)
	points, err := f.Attach(pointsto.Attachment{Func: root})
	if err != nil {
		return nil, errors.New("is too large to analyse")
	}
	for site := range points.Sites() {
		if what := reachesOut(points, site); what != "" {
			return nil, fmt.Errorf("%s (%s)", what, f.Script.Fset.Position(points.Pos(site)))
		}
	}
	return points.Root, nil
}

// DecodesAlone reports whether each method by which a part of a t may decode itself is Isolated, and is sure to end.
func (f *Facts) DecodesAlone(t types.Type) bool {
	alone := true
	eachDecoded(t, map[types.Type]bool{}, func(t types.Type) {
		for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
			if fn := method.Obj().(*types.Func); alone && slices.Contains(library.FillMethods, fn.Name()) {
				if alone = fn == fn.Origin() && !types.IsInterface(fn.Signature().Recv().Type()); !alone {
					return
				}
				call, err := f.isolate(fn)
				alone = err == nil && f.FrameBound(call).Sure()
			}
		}
	})
	return alone
}

// reachesOut says what a statement of an attached function does beyond the memory that the function allocates.
func reachesOut(points *pointsto.Analysis, site pointsto.Site) string {
	own, callee := points.Own(site), "a function"
	if ref, ok := site.Stmt.Callee.(*ir.FuncRef); ok && ref.Object.Pkg() != nil {
		callee = ref.Object.Pkg().Name() + "." + ref.Object.Name()
	}
	shared := slices.IndexFunc(own.Writes, func(w pointsto.Access) bool { return !points.Allocates(w.Loc.Object) })
	switch {
	case own.Opaque.Stmt != nil:
		return fmt.Sprintf("calls %s, which is not followed: %s", callee, cmp.Or(site.WhyOpaque(), "nothing describes it"))
	case own.Syncs:
		return "uses goroutines, channels or locks"
	case own.World || own.Exits || own.Caller:
		return "calls " + cmp.Or(site.Stmt.Name, callee)
	case shared < 0:
		return ""
	case own.Writes[shared].Loc.Object.Variable != nil:
		return "may change " + own.Writes[shared].Loc.Object.Variable.Name()
	}
	return "may change memory that other calls use"
}
