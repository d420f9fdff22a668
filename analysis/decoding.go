package analysis

import (
	"go/types"
	"reflect"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file has what must be known of a decoder's target before the runtime's decoder may be given it.

// Unboxed returns the value that v was made from by an implicit conversion, as to an interface, or else v.
func Unboxed(g *ir.Graph, v ir.Value) ir.Value {
	if def := g.Def(v); def != nil && def.Op == ir.Convert && def.Implicit {
		return def.Args[0]
	}
	return v
}

// HasOwnCoding reports whether a value of type t may lead to one with any of the methods, by which it decodes or encodes
// itself. The types that the runtime knows do not count, nor does what an interface may hold.
func HasOwnCoding(t types.Type, methods []string) (found bool) {
	eachDecoded(t, map[types.Type]bool{}, func(t types.Type) {
		if !types.IsInterface(t) {
			for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
				found = found || slices.Contains(methods, method.Obj().Name())
			}
		}
	})
	return found
}

// eachDecoded visits t and the types that a decoder may come to from it, other than those which the runtime knows.
func eachDecoded(t types.Type, seen map[types.Type]bool, visit func(types.Type)) {
	if t = types.Unalias(t); seen[t] || library.CodecKnows(t) {
		return
	}
	seen[t] = true
	switch visit(t); t := t.(type) {
	case *types.Named:
		eachDecoded(t.Underlying(), seen, visit)
	case *types.Struct:
		for field := range t.Fields() {
			if field.Exported() || field.Embedded() {
				eachDecoded(field.Type(), seen, visit)
			}
		}
	default:
		for _, part := range PartsOf(t) {
			eachDecoded(part, seen, visit)
		}
	}
}

// NewTarget returns the register that the last operand of s was boxed from, if that points to a variable which is new
// whenever s runs, to which nothing else points, and which refers to no other memory. Its type has no methods for decoding.
func NewTarget(g *ir.Graph, s *ir.Stmt) *ir.Var {
	box := s.Args[len(s.Args)-1]
	v, _ := Unboxed(g, box).(*ir.Var)
	if v == nil || v == box || len(g.Uses[box.(*ir.Var)]) != 1 || HasOwnCoding(v.Typ, library.JSONFillMethods) {
		return nil
	}
	made, others := g.Def(v), g.Uses[v]
	if made != nil && made.Op == ir.Copy { // p := new(T)
		if from, ok := made.Args[0].(*ir.Var); ok && len(g.Uses[from]) == 1 && g.Def(from) != nil && g.After(g.Def(from)) == made {
			made = g.Def(from)
		}
	}
	if made == nil || made.Op != ir.New || !types.Identical(made.Dst[0].Typ, v.Typ) || !refersToNothing(g, made.Args[0]) ||
		!g.Dominates(made, s) || g.Reaches(s, s, made) {
		return nil
	}
	if slices.ContainsFunc(others, func(use *ir.Stmt) bool { return use != g.Def(box) && g.Reaches(use, s, made) }) {
		return nil
	}
	return v
}

func refersToNothing(g *ir.Graph, v ir.Value) bool {
	def := g.Def(v)
	return ir.IsZero(v) || !ir.Holds(v.Type(), ir.IsReference) || def != nil && def.Op == ir.Literal && !ir.IsReference(v.Type()) &&
		!slices.ContainsFunc(def.Args, func(part ir.Value) bool { return !refersToNothing(g, part) })
}

// Overwrites reports whether one JSON object can set all that the program sees of a struct of type t, so that nothing is
// left of what it held before. Memory that it refers to would be reused, so there must be none.
func (f *Facts) Overwrites(t types.Type) bool {
	unused := f.UnusedFields(t)
	var sets func(t types.Type) bool
	sets = func(t types.Type) bool {
		switch u := t.Underlying().(type) {
		case *types.Array:
			return sets(u.Elem())
		case *types.Struct:
			for i := range u.NumFields() {
				field := u.Field(i)
				decoded := field.Exported() && reflect.StructTag(u.Tag(i)).Get("json") != "-"
				if !library.Time.IsType(t) && !slices.Contains(unused, field.Name()) && (!decoded || !sets(field.Type())) {
					return false
				}
			}
		}
		return !ir.IsReference(t)
	}
	_, isStruct := t.Underlying().(*types.Struct)
	return isStruct && !HasOwnCoding(t, library.JSONFillMethods) && sets(t)
}
