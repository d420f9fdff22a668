package readergen

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A kind is one of package table's ways to convert a column.
type kind struct {
	name   string // of the table.Kind
	method string // of table.Block, or the function that gathers the items
	result string // the type of the method's values, if they may need converting
}

var (
	kindInt     = kind{"Int", "Ints", "int64"}
	kindUint    = kind{"Uint", "Uints", "uint64"}
	kindFloat   = kind{"Float", "Floats", "float64"}
	kindComplex = kind{"Complex", "Complexes", "complex128"}
	kindString  = kind{"String", "Strings", "string"}
	kindBool    = kind{"Bool", "Bools", "bool"}
	kindTime    = kind{"Time", "Times", "time.Time"}
	kindText    = kind{"Text", "Texts", ""}
	kindBytes   = kind{"Bytes", "Bytes", ""}
	kindList    = kind{"List", "Lists", ""}
	kindMap     = kind{"Map", "Maps", ""}
	kindStruct  = kind{"Struct", "Structs", ""}
)

func (k kind) nests() bool { return k == kindList || k == kindMap || k == kindStruct }

// A valueType says how a field gets its value.
type valueType struct {
	kind      kind
	bits      int // zero where the platform decides
	pointer   bool
	declared  types.Type
	base      types.Type  // what the field holds, or points to
	unmarshal *types.Func // for kindText
	items     []*field    // a list's element; a map's key and value; a struct's members
}

// all returns the type and all those inside it.
func (v valueType) all() []valueType {
	all := []valueType{v}
	for _, item := range v.items {
		all = append(all, item.all()...)
	}
	return all
}

// unmarshalers returns the script's own methods that converting a value calls.
func (v valueType) unmarshalers() (methods []*types.Func) {
	for _, t := range v.all() {
		if t.unmarshal != nil {
			methods = append(methods, t.unmarshal)
		}
	}
	return methods
}

// columnFields returns the fields of a struct that take columns, still without their types.
func columnFields(s *types.Struct) (fields []*field) {
	for i := range s.NumFields() {
		if v, tag := s.Field(i), reflect.StructTag(s.Tag(i)).Get("csv"); tag != "-" && v.Name() != "_" {
			// Options that other CSV packages read are harmless; any other comma is part of the name.
			fields = append(fields, &field{variable: v, column: strings.TrimSuffix(tag, ",omitempty")})
		}
	}
	return fields
}

// classifyField returns an error that says why no column converts to a field.
// Around has the types that hold it.
func classifyField(p *script.Program, f *field, around []types.Type) (err error) {
	v := f.variable
	if !v.Exported() && v.Pkg() != p.Main.Types {
		return fmt.Errorf(`the script cannot set the field %s of another package; export it, or tag it csv:"-"`, v.Name())
	}
	if f.valueType, err = classify(p, v.Type(), v.Name(), around); err == nil && v.Embedded() && f.column == "" && f.kind == kindStruct {
		return fmt.Errorf(`the fields of the embedded %s take no columns; list them in the struct itself, or tag it csv:"name" to read it from an object, or csv:"-"`, v.Name())
	}
	return err
}

func classify(p *script.Program, t types.Type, name string, around []types.Type) (v valueType, err error) {
	v = valueType{declared: t, base: t}
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		v.base, v.pointer = pointer.Elem(), true
	}
	if library.Time.IsType(v.base) {
		v.kind = kindTime
		return v, nil
	}
	refusal := fmt.Errorf(`no column converts to %s, in the field %s; use a number, string, bool, time.Time or []byte, a type with an UnmarshalText method, a slice, map or struct of these, or a pointer to any but a slice or map, or tag the field csv:"-"`,
		typeName(t), name)
	if named, ok := types.Unalias(v.base).(*types.Named); ok && around != nil && !named.Obj().Exported() && named.Obj().Pkg() != p.Main.Types {
		return v, fmt.Errorf(`the script cannot name the type %s, in the field %s; export it, or tag the field csv:"-"`, typeName(v.base), name)
	}
	if v.unmarshal = unmarshalText(v.base); v.unmarshal != nil {
		v.kind = kindText
		return v, nil
	}
	if basic, ok := v.base.Underlying().(*types.Basic); ok {
		if v.kind, v.bits = classifyBasic(basic, p.Sizes); v.kind == (kind{}) {
			return v, refusal
		}
		return v, nil
	}

	const deepest = 32 // A generic type can grow without ever repeating.
	if len(around) > deepest || slices.ContainsFunc(around, func(outer types.Type) bool { return types.Identical(outer, v.base) }) {
		return v, fmt.Errorf(`the type %s, in the field %s, holds itself; make the field a string for the JSON text, or tag it csv:"-"`, typeName(v.base), name)
	}
	if types.NewMethodSet(types.NewPointer(v.base)).Lookup(nil, "UnmarshalJSON") != nil {
		return v, fmt.Errorf(`the UnmarshalJSON method of %s, in the field %s, would not be called; make the field a string for the JSON text, or tag it csv:"-"`, typeName(v.base), name)
	}
	around = append(slices.Clip(around), v.base)
	var parts []types.Type
	switch u := v.base.Underlying().(type) {
	case *types.Slice:
		if v.kind, parts = kindList, []types.Type{u.Elem()}; types.Identical(u.Elem(), types.Typ[types.Byte]) {
			v.kind, parts = kindBytes, nil
		}
	case *types.Map:
		v.kind, parts = kindMap, []types.Type{u.Key(), u.Elem()}
	case *types.Struct:
		v.kind, v.items = kindStruct, columnFields(u)
		for _, member := range v.items {
			if err := classifyField(p, member, around); err != nil {
				return v, err
			}
		}
	default:
		return v, refusal
	}
	for _, part := range parts {
		item := new(field)
		if item.valueType, err = classify(p, part, name, around); err != nil {
			return v, err
		}
		v.items = append(v.items, item)
	}
	if v.pointer && v.kind != kindStruct || v.kind == kindMap && (v.items[0].pointer || v.items[0].kind.nests()) {
		return v, refusal
	}
	return v, nil
}

func classifyBasic(basic *types.Basic, sizes types.Sizes) (k kind, bits int) {
	switch info := basic.Info(); {
	case info&types.IsString != 0:
		return kindString, 0
	case info&types.IsBoolean != 0:
		return kindBool, 0
	case info&types.IsUnsigned != 0:
		k = kindUint
	case info&types.IsInteger != 0:
		k = kindInt
	case info&types.IsFloat != 0:
		k = kindFloat
	case info&types.IsComplex != 0:
		k = kindComplex
	}
	if size := basic.Kind(); size != types.Int && size != types.Uint && size != types.Uintptr {
		bits = 8 * int(sizes.Sizeof(basic))
	}
	return k, bits
}

// unmarshalText returns the method that makes *t an encoding.TextUnmarshaler, or nil.
func unmarshalText(t types.Type) *types.Func {
	selection := types.NewMethodSet(types.NewPointer(t)).Lookup(nil, "UnmarshalText")
	if selection == nil {
		return nil
	}
	method := selection.Obj().(*types.Func)
	s := method.Signature()
	if s.Params().Len() != 1 || s.Variadic() || !types.Identical(s.Params().At(0).Type(), types.NewSlice(types.Typ[types.Byte])) ||
		s.Results().Len() != 1 || !ir.IsError(s.Results().At(0).Type()) {
		return nil
	}
	return method
}

// fits reports whether every value of the column means something as a v.
func (v valueType) fits(c *datadesc.Column) bool {
	holds := c.Type.Unsized()
	switch {
	case holds == "" || v.kind == kindText:
		return true
	case holds == datadesc.List:
		return v.kind == kindList || v.kind == kindBytes || v.kind == kindString
	case holds == datadesc.Map:
		return v.kind == kindMap || v.kind == kindStruct || v.kind == kindString
	case v.kind.nests(): // The type is then that of the innermost values.
		return slices.ContainsFunc(v.items, func(item *field) bool { return item.fits(c) })
	case holds == datadesc.Time || c.Layout != "":
		return v.kind == kindTime
	case holds == datadesc.Int:
		return v.kind == kindInt || v.kind == kindUint || v.kind == kindFloat || v.kind == kindComplex
	case holds == datadesc.Float:
		return v.kind == kindFloat || v.kind == kindComplex
	case holds == datadesc.Bool:
		return v.kind == kindBool
	}
	return v.kind == kindString || v.kind == kindBytes
}
