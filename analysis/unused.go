package analysis

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// UnusedFields returns the names, in order, of the fields that a decoder need not store in a value of type t, or in what
// that leads to. No field of such a name there is ever observed. The type may be from a later version of the program.
func (f *Facts) UnusedFields(t types.Type) []string {
	used := map[string]bool{}
	eachDecoded(t, map[types.Type]bool{}, func(t types.Type) {
		if s, ok := t.(*types.Struct); ok {
			declared, use := f.decodedUse(s)
			for i := range s.NumFields() {
				name := s.Field(i).Name()
				used[name] = used[name] || declared == nil || use.Reads(declared.Field(i))
			}
		}
	})
	var unused []string
	for name := range used {
		if !used[name] {
			unused = append(unused, name)
		}
	}
	slices.Sort(unused)
	return unused
}

// decodedUse returns a struct that the script declares with the same fields as s, or nil, and which of those are observed
// if decoding does not count. Should there be several such structs, all their fields are.
func (f *Facts) decodedUse(s *types.Struct) (*types.Struct, FieldUse) {
	if f.tested || f.Unsafe != nil {
		return nil, FieldUse{}
	}
	same := func(a, b *types.Var) bool { return a.Name() == b.Name() && a.Pkg().Path() == b.Pkg().Path() }
	for _, pkg := range f.Script.Packages {
		for expr, tv := range pkg.Info.Types {
			declared, _ := tv.Type.(*types.Struct)
			if _, spelt := expr.(*ast.StructType); !spelt || declared == nil ||
				!slices.EqualFunc(slices.Collect(declared.Fields()), slices.Collect(s.Fields()), same) {
				continue
			}
			if _, known := f.decoded[declared]; !known {
				f.decoded[declared] = f.fieldsUsed(declared, true)
			}
			return declared, f.decoded[declared]
		}
	}
	return nil, FieldUse{}
}

// onlyDecoded reports whether the interface that s makes is nothing but the target of decoders, which call no method of it.
func onlyDecoded(flow *ir.Graph, s *ir.Stmt) bool {
	return !HasOwnCoding(s.Args[0].Type(), library.JSONFillMethods) && !slices.ContainsFunc(flow.Uses[s.Dst[0]], func(use *ir.Stmt) bool {
		return library.Of(use) == nil || !library.Of(use).Special.Decodes() || len(use.Args) != 2
	})
}

// presets returns the fields to which s may give a reference. A decoder would store through that, where others may look.
func presets(s *ir.Stmt) (fields []*types.Var) {
	if s.Op == ir.Store {
		for _, step := range s.Place.Path {
			fields = append(fields, step.Field)
		}
	} else if s.Op == ir.Literal {
		if t, ok := s.Dst[0].Typ.Underlying().(*types.Struct); ok {
			for _, i := range s.Keys {
				fields = append(fields, t.Field(i))
			}
		}
	}
	return slices.DeleteFunc(fields, func(v *types.Var) bool { return v == nil || !ir.Holds(v.Type(), ir.IsReference) })
}
