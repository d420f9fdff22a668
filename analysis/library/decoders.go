package library

import (
	"go/types"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file says which calls that decode a whole CSV file the runtime can run on every core. Those of gocsv have no
// lines in the table, since that library can be made to call any code.

var csvutil = &module{"github.com/jszwec/csvutil", "v1.10.0", "v1.10.99"}

var gocsv = &module{"github.com/gocarina/gocsv", "v0.0.0-20240520201108-78e41c74b4b1", "v0.0.0-20240520201108-78e41c74b4b1"}

// ReconfiguresDecoding reports whether object is a function by which gocsv comes to read otherwise, or to call the script's code.
func ReconfiguresDecoding(object types.Object) bool {
	return Name{gocsv.path, "SetCSVReader"}.Names(object) || Name{gocsv.path, "SetHeaderNormalizer"}.Names(object)
}

// A Decoding is the runtime's equivalent of a call that decodes all the records of its first operand. It takes
// the library's function Batch before the call's operands.
type Decoding struct {
	Call, Batch Name
	Row         types.Type
	// Callback says that the second operand is a function for each row. Call then takes the library's own function too.
	Callback bool
}

// DecodingOf returns the equivalent of s, given the types that its operands have before they are put in interfaces.
func DecodingOf(s *ir.Stmt, in, out types.Type) (d Decoding, ok bool) {
	ref, named := s.Callee.(*ir.FuncRef)
	from := func(m *module) bool {
		return named && ref.Object.Pkg() != nil && ref.Object.Pkg().Path() == m.path && m.holdsAt(ref.Version)
	}
	if !from(gocsv) && !from(csvutil) {
		return d, false
	}
	name := ref.Object.Name()
	d.Batch = Name{gocsv.path, "UnmarshalCSV"}
	pointer, _ := out.(*types.Pointer)
	callback, _ := out.(*types.Signature)
	switch {
	case name == "UnmarshalToCallback" && callback != nil && callback.Params().Len() == 1 && !callback.Variadic():
		if results := callback.Results(); results.Len() == 1 && ir.IsError(results.At(0).Type()) {
			name = "UnmarshalUntilError"
		} else if results.Len() > 0 {
			return d, false
		}
		d.Row, d.Callback = callback.Params().At(0).Type(), true
	case pointer == nil || !ir.IsSlice(pointer.Elem()):
		return d, false
	case from(csvutil) && name == "Unmarshal":
		name, d.Batch, d.Row = "UnmarshalText", Name{csvutil.path, name}, ir.ElemOf(pointer.Elem())
	case name == "UnmarshalFile":
		name = "Unmarshal"
		fallthrough
	case name == "Unmarshal", name == "UnmarshalBytes", name == "UnmarshalString",
		name == "UnmarshalCSV" && types.TypeString(in, nil) == "*encoding/csv.Reader":
		d.Row = ir.ElemOf(pointer.Elem())
	default:
		return d, false
	}
	d.Call = Name{Runtime + "structs", name}
	row := d.Row
	if pointer, ok := row.Underlying().(*types.Pointer); ok {
		row = pointer.Elem()
	}
	_, isStruct := row.Underlying().(*types.Struct)
	return d, isStruct
}
