package readergen

import (
	"go/types"

	"github.com/makeparallel/makeparallel/datadesc"
)

// A kind is one of package table's ways to convert a column.
type kind struct {
	name   string // of the table.Kind
	method string // of table.Block
	result string // the type of the method's values
}

var (
	kindInt     = kind{"Int", "Ints", "int64"}
	kindUint    = kind{"Uint", "Uints", "uint64"}
	kindFloat   = kind{"Float", "Floats", "float64"}
	kindComplex = kind{"Complex", "Complexes", "complex128"}
	kindString  = kind{"String", "Strings", "string"}
	kindBool    = kind{"Bool", "Bools", "bool"}
	kindTime    = kind{"Time", "Times", "time.Time"}
	kindText    = kind{"Text", "Texts", "[]byte"}
)

// A valueType says how a field gets its value.
type valueType struct {
	kind      kind
	bits      int // zero where the platform decides
	pointer   bool
	base      types.Type  // what the field holds, or points to
	unmarshal *types.Func // for kindText
}

// classify reports false for a type that no column converts to.
func classify(t types.Type, sizes types.Sizes) (valueType, bool) {
	v := valueType{base: t}
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		v.base, v.pointer = pointer.Elem(), true
	}
	if types.TypeString(types.Unalias(v.base), nil) == "time.Time" {
		v.kind = kindTime
		return v, true
	}
	if v.unmarshal = unmarshalText(v.base); v.unmarshal != nil {
		v.kind = kindText
		return v, true
	}
	basic, ok := v.base.Underlying().(*types.Basic)
	if !ok {
		return v, false
	}
	switch info := basic.Info(); {
	case info&types.IsString != 0:
		v.kind = kindString
	case info&types.IsBoolean != 0:
		v.kind = kindBool
	case info&types.IsUnsigned != 0:
		v.kind = kindUint
	case info&types.IsInteger != 0:
		v.kind = kindInt
	case info&types.IsFloat != 0:
		v.kind = kindFloat
	case info&types.IsComplex != 0:
		v.kind = kindComplex
	default:
		return v, false
	}
	if k := basic.Kind(); basic.Info()&types.IsNumeric != 0 && k != types.Int && k != types.Uint && k != types.Uintptr {
		v.bits = 8 * int(sizes.Sizeof(basic))
	}
	return v, true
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
		s.Results().Len() != 1 || !isError(s.Results().At(0).Type()) {
		return nil
	}
	return method
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// fits reports whether every value of the column means something as a v.
func (v valueType) fits(c *datadesc.Column) bool {
	holds := c.Type.Unsized()
	switch {
	case holds == "" || v.kind == kindText:
		return true
	case holds == datadesc.Time || c.Layout != "":
		return v.kind == kindTime
	case holds == datadesc.Int:
		return v.kind == kindInt || v.kind == kindUint || v.kind == kindFloat || v.kind == kindComplex
	case holds == datadesc.Float:
		return v.kind == kindFloat || v.kind == kindComplex
	case holds == datadesc.Bool:
		return v.kind == kindBool
	}
	return v.kind == kindString
}
