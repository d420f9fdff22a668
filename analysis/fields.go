package analysis

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// FieldUse says which fields of a struct type a program can observe. The zero value says that it observes all.
type FieldUse struct {
	Read    map[*types.Var]bool // nil if whole values can be observed
	Exposed string              // how and where, if so
}

// Reads reports whether the program can observe a field.
func (u FieldUse) Reads(field *types.Var) bool { return u.Read == nil || u.Read[field] }

// FieldsUsed finds the fields of a struct type that any code of the script can observe. It goes by types alone, so
// it holds for every value, wherever that came from, and needs no points-to analysis: the facts may be those of [New].
func (f *Facts) FieldsUsed(t types.Type) FieldUse {
	return f.fieldsUsed(t.Underlying().(*types.Struct), false)
}

func (f *Facts) fieldsUsed(row *types.Struct, decoding bool) FieldUse {
	w := &fieldWalk{Facts: f, row: row, decoding: decoding, read: map[*types.Var]bool{}, leads: map[types.Type]bool{}}
	for field := range w.row.Fields() {
		w.read[field] = field.Embedded() // Its methods are reached without a selection.
	}
	if w.declarations(); !w.declared {
		return FieldUse{Exposed: "the row type is generic, or belongs to a library"}
	}
	for _, fn := range f.Functions() {
		for s := range ir.All(fn.Body) {
			for _, ref := range funcRefs(s) {
				w.reference(ref, s.Pos)
			}
			w.statement(fn, s)
		}
	}
	if w.reason != "" {
		return FieldUse{Exposed: fmt.Sprintf("%s (%s)", w.reason, w.first)}
	}
	return FieldUse{Read: w.read}
}

// A fieldWalk follows one struct type, the row, through all of the script.
type fieldWalk struct {
	*Facts
	row   *types.Struct
	read  map[*types.Var]bool
	leads map[types.Type]bool // see leadsToRow
	// decoding says that the question is what a decoder must store, so that being decoded into exposes nothing.
	decoding bool
	// declared says that the script spells the row outside generic code, so that every use names these very fields.
	declared bool

	first  token.Position // the earliest exposure, so that the report is stable
	reason string
}

func (w *fieldWalk) expose(pos token.Pos, reason string) {
	at := w.Script.Fset.Position(pos)
	if w.reason == "" || cmp.Or(cmp.Compare(at.Filename, w.first.Filename), at.Offset-w.first.Offset, cmp.Compare(reason, w.reason)) < 0 {
		w.first, w.reason = at, reason
	}
}

func (w *fieldWalk) reference(ref *ir.FuncRef, pos token.Pos) {
	pkg := ref.Object.Pkg()
	if w.Func(ref) != nil || pkg == nil {
		return
	}
	if w.Package(pkg) != nil && w.leadsToRow(ref.Typ) {
		w.expose(pos, "a row reaches a function that is not written in Go")
	}
	if slices.ContainsFunc(ref.TypeArgs, w.leadsToRow) && !library.Container(pkg.Path()) || slices.ContainsFunc(comparedBy(ref), w.holdsRow) {
		w.expose(pos, fmt.Sprintf("a row reaches %s.%s", pkg.Name(), ref.Object.Name()))
	}
}

func (w *fieldWalk) statement(fn *ir.Func, s *ir.Stmt) {
	if s.Place != nil {
		for i, step := range s.Place.Path {
			if step.Field != nil && (s.Op != ir.Store || i < len(s.Place.Path)-1) {
				w.read[step.Field.Origin()] = true
			}
		}
	}
	for _, field := range presets(s) {
		w.read[field.Origin()] = w.read[field.Origin()] || w.decoding
	}
	switch {
	case s.Op == ir.Binary && (s.Tok == token.EQL || s.Tok == token.NEQ) && w.holdsRow(s.Args[0].Type()):
		w.expose(s.Pos, "whole rows are compared")
	case s.Op != ir.Convert || !w.leadsToRow(s.Args[0].Type()):
	case w.decoding && types.IsInterface(s.Dst[0].Typ) && onlyDecoded(w.Graph(fn), s):
	case types.IsInterface(s.Dst[0].Typ) && onlySorted(w.Graph(fn), s.Dst[0]):
	case types.IsInterface(s.Dst[0].Typ) || s.Dst[0].Typ.Underlying() == types.Typ[types.UnsafePointer]:
		w.expose(s.Pos, "a row is passed as "+types.TypeString(s.Dst[0].Typ, types.RelativeTo(fn.Package)))
	}
	for _, v := range s.Dst {
		if m, ok := v.Typ.Underlying().(*types.Map); ok && w.holdsRow(m.Key()) {
			w.expose(s.Pos, "a row is the key of a map")
		}
	}
}

// onlySorted reports whether an interface goes nowhere but to a sort, which moves rows and leaves comparing them to the script.
func onlySorted(flow *ir.Graph, v *ir.Var) bool {
	return !slices.ContainsFunc(flow.Uses[v], func(use *ir.Stmt) bool {
		ref, _ := use.Callee.(*ir.FuncRef)
		return use.Op != ir.Call || ref == nil || ref.Object.Pkg() == nil || !library.Sorter(ref.Object.Pkg().Path()) ||
			slices.ContainsFunc(use.Dst, func(result *ir.Var) bool { return types.IsInterface(result.Typ) && !onlySorted(flow, result) })
	})
}

// declarations finds what exposes a row but is gone once the script is lowered: types, and the constants of package unsafe.
func (w *fieldWalk) declarations() {
	sameName := func(a, b *types.Var) bool { return a.Name() == b.Name() }
	for _, pkg := range w.Script.Packages {
		for expr, tv := range pkg.Info.Types {
			switch expr := expr.(type) {
			case *ast.StructType: // The fields' types are left out, since the struct may be generic.
				if tv.Type == w.row {
					w.declared = !w.inGenericCode(pkg, expr)
				} else if other, ok := tv.Type.(*types.Struct); ok && slices.EqualFunc(slices.Collect(other.Fields()), slices.Collect(w.row.Fields()), sameName) {
					w.expose(expr.Pos(), "a row can be converted to another struct")
				}
			case *ast.CallExpr:
				if w.measures(pkg.Info, expr) {
					w.expose(expr.Pos(), "a row reaches package unsafe")
				}
			}
		}
		// A library's generic type may do anything with its arguments once it is behind an interface, where they are not seen.
		for id, instance := range pkg.Info.Instances {
			generic, ok := pkg.Info.Uses[id].(*types.TypeName)
			if ok && w.Package(generic.Pkg()) == nil && !library.Container(generic.Pkg().Path()) && w.leadsToRow(instance.Type) {
				w.expose(id.Pos(), fmt.Sprintf("a row reaches %s.%s", generic.Pkg().Name(), generic.Name()))
			}
		}
	}
}

// inGenericCode reports whether a type is spelt in a generic declaration, whose instances have other types in its place.
func (f *Facts) inGenericCode(pkg *script.Package, expr ast.Expr) bool {
	return slices.ContainsFunc(f.Script.Path(expr), func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			signature := pkg.Info.Defs[n.Name].(*types.Func).Signature()
			return signature.TypeParams() != nil || signature.RecvTypeParams() != nil
		case *ast.TypeSpec:
			return n.TypeParams != nil
		}
		return false
	})
}

// measures reports whether a call may ask package unsafe about a row or a field of one.
func (w *fieldWalk) measures(info *types.Info, call *ast.CallExpr) bool {
	_, name := script.Called(call)
	if object := info.Uses[name]; object == nil || object.Pkg() != types.Unsafe {
		return false
	}
	for n := range ast.Preorder(call) {
		if expr, ok := n.(ast.Expr); ok && info.TypeOf(expr) != nil && w.leadsToRow(info.TypeOf(expr)) {
			return true
		}
	}
	return false
}

// holdsRow reports whether a row is part of a value of type t, so that == compares its fields.
func (w *fieldWalk) holdsRow(t types.Type) bool { return holds(t, w.row) }

func holds(t types.Type, row *types.Struct) bool {
	return ir.Holds(t, func(t types.Type) bool { return t.Underlying() == row })
}

// leadsToRow reports whether reflection could get to a row from a value of type t. A type parameter might be a row.
func (w *fieldWalk) leadsToRow(t types.Type) bool {
	leads, known := w.leads[t]
	if !known {
		leads = w.search(t, map[types.Type]bool{}, true)
		w.leads[t] = leads
	}
	return leads
}

func (w *fieldWalk) search(t types.Type, seen map[types.Type]bool, params bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	among := func(parts ...types.Type) bool {
		return slices.ContainsFunc(parts, func(part types.Type) bool { return w.search(part, seen, params) })
	}
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		return params
	case *types.Named:
		// Going by the origin and its arguments ends even where methods make ever new instances.
		if t.Origin() != t {
			return among(slices.Collect(t.TypeArgs().Types())...) || w.search(t.Origin(), seen, false)
		}
		return w.Package(t.Obj().Pkg()) != nil && (among(t.Underlying()) ||
			slices.ContainsFunc(slices.Collect(t.Methods()), func(m *types.Func) bool { return m.Exported() && w.search(m.Type(), seen, false) }))
	}
	return types.Unalias(t) == w.row || among(PartsOf(t)...) || among(passedBy(t)...)
}
