package analysis

import (
	"go/types"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// Functions returns all the code of the script that could run, whether or not anything leads to it: the initialisers,
// every function that is not generic, and each instance that one of those names or puts behind an interface.
// It needs no points-to analysis: the facts may be those of [New].
func (f *Facts) Functions() []*ir.Func {
	if f.functions != nil {
		return f.functions
	}
	seen := map[*ir.Func]bool{nil: true}
	add := func(fn *ir.Func) {
		if !seen[fn] {
			seen[fn], f.functions = true, append(f.functions, fn)
		}
	}
	box := func(t types.Type) {
		for _, method := range f.methodsWithin(t, map[types.Type]bool{}) {
			add(f.Method(method.Recv(), method.Obj().Pkg(), method.Obj().Name()))
		}
	}
	add(f.Entry())
	for fn := range f.Declared() {
		add(fn)
	}
	for i := 0; i < len(f.functions); i++ {
		for s := range ir.All(f.functions[i].Body) {
			add(s.Func)
			for _, ref := range funcRefs(s) {
				if body := f.Func(ref); body != nil {
					add(body)
					continue
				}
				for _, t := range ref.TypeArgs { // A library may put one behind an interface.
					box(t)
				}
			}
			if s.Op == ir.Convert && types.IsInterface(s.Dst[0].Typ) {
				box(s.Args[0].Type())
			}
		}
	}
	return f.functions
}

// funcRefs returns the functions that a statement names.
func funcRefs(s *ir.Stmt) (refs []*ir.FuncRef) {
	for _, operand := range s.Operands() {
		if ref, ok := (*operand).(*ir.FuncRef); ok {
			refs = append(refs, ref)
		}
	}
	return refs
}

// methodsWithin returns the methods of the script's types that reflection can find from a value of type t, but not
// those of the types that it has seen.
func (f *Facts) methodsWithin(t types.Type, seen map[types.Type]bool) (methods []*types.Selection) {
	if t = types.Unalias(t); seen[t] || types.IsInterface(t) {
		return nil
	}
	seen[t] = true
	parts := PartsOf(t)
	if named, ok := t.(*types.Named); ok && f.Package(named.Obj().Pkg()) == nil {
		parts = nil
		for arg := range named.TypeArgs().Types() {
			parts = append(parts, arg)
		}
	} else if ok {
		for method := range f.MethodSet(types.NewPointer(t)).Methods() {
			if f.Package(method.Obj().Pkg()) != nil {
				methods = append(methods, method)
			}
		}
	}
	for _, part := range parts {
		methods = append(methods, f.methodsWithin(part, seen)...)
	}
	return methods
}
