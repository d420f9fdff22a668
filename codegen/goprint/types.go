package goprint

import (
	"fmt"
	"go/constant"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// Type returns the source of t.
func (w *Writer) Type(t types.Type) string {
	switch t := t.(type) {
	case *types.Alias:
		if object := t.Obj(); t.TypeArgs().Len() == 0 && (object.Pkg() == nil || object.Parent() == object.Pkg().Scope() && object.Pkg().Name() == "main") {
			return w.Object(object)
		}
		return w.Type(types.Unalias(t))
	case *types.Basic:
		return w.Universe(types.Default(t).(*types.Basic).Name())
	case *types.Named:
		var args []types.Type
		for arg := range t.TypeArgs().Types() {
			args = append(args, arg)
		}
		return w.Object(t.Obj()) + w.typeArgs(args)
	case *types.Pointer:
		return "*" + w.Type(t.Elem())
	case *types.Slice:
		return "[]" + w.Type(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), w.Type(t.Elem()))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", w.Type(t.Key()), w.Type(t.Elem()))
	case *types.Chan:
		return map[types.ChanDir]string{types.SendRecv: "chan", types.SendOnly: "chan<-", types.RecvOnly: "<-chan"}[t.Dir()] + " (" + w.Type(t.Elem()) + ")"
	case *types.Signature:
		return "func" + w.signature(t)
	case *types.Struct:
		return w.structure(t)
	case *types.Interface:
		var methods []string
		for m := range t.Methods() {
			methods = append(methods, m.Name()+w.signature(m.Signature()))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	}
	panic(fmt.Sprintf("emit: no source for type %v", t))
}

func (w *Writer) types(list []types.Type) string {
	var out []string
	for _, t := range list {
		out = append(out, w.Type(t))
	}
	return strings.Join(out, ", ")
}

func (w *Writer) typeArgs(args []types.Type) string {
	if len(args) == 0 {
		return ""
	}
	return "[" + w.types(args) + "]"
}

func (w *Writer) results(list []types.Type) string {
	if len(list) > 1 {
		return "(" + w.types(list) + ")"
	}
	return w.types(list)
}

func (w *Writer) signature(t *types.Signature) string {
	var params []string
	var results []types.Type
	for i := range t.Params().Len() {
		if param := t.Params().At(i).Type(); t.Variadic() && i == t.Params().Len()-1 {
			params = append(params, "..."+w.Type(ir.ElemOf(param)))
		} else {
			params = append(params, w.Type(param))
		}
	}
	for v := range t.Results().Variables() {
		results = append(results, v.Type())
	}
	return strings.TrimSpace("(" + strings.Join(params, ", ") + ") " + w.results(results))
}

func (w *Writer) structure(t *types.Struct) string {
	if t.NumFields() == 0 {
		return "struct{}"
	}
	text := "struct {\n"
	for i := range t.NumFields() {
		if f := t.Field(i); f.Embedded() {
			text += w.embedded(f.Type())
		} else {
			text += f.Name() + " " + w.Type(f.Type())
		}
		if tag := t.Tag(i); tag != "" && strconv.CanBackquote(tag) {
			text += " `" + tag + "`"
		} else if tag != "" {
			text += " " + strconv.Quote(tag)
		}
		text += "\n"
	}
	return text + "}"
}

// embedded is Type for an embedded field, whose name an alias gives.
func (w *Writer) embedded(t types.Type) string {
	switch t := t.(type) {
	case *types.Pointer:
		return "*" + w.embedded(t.Elem())
	case *types.Alias:
		return w.Object(t.Obj()) + w.typeArgs(slices.Collect(t.TypeArgs().Types()))
	}
	return w.Type(t)
}

// conversion returns x converted to t.
func (w *Writer) conversion(t types.Type, x string) string {
	name := w.Type(t)
	if strings.HasPrefix(name, "*") || strings.HasPrefix(name, "func") || strings.Contains(name, "chan") {
		name = "(" + name + ")"
	}
	return name + "(" + x + ")"
}

// constant returns c as it can be written where its type is implied, and the type that this has elsewhere, if any.
func (w *Writer) constant(c *ir.Const) (text string, implied types.Type) {
	if o := c.Object; o != nil && o.Pkg() != nil && o.Parent() == o.Pkg().Scope() && (o.Exported() || o.Pkg().Name() == "main") {
		return w.Object(o), types.Default(o.Type())
	}
	value := c.Val
	switch {
	case ir.IsReference(c.Typ):
		return w.Universe("nil"), nil
	case ir.Is(c.Typ, types.IsBoolean):
		return w.Universe(strconv.FormatBool(value != nil && constant.BoolVal(value))), types.Typ[types.Bool]
	case ir.IsString(c.Typ):
		s, _ := ir.StringOf(c)
		return strconv.Quote(s), types.Typ[types.String]
	case !ir.Is(c.Typ, types.IsNumeric):
		return w.Type(c.Typ) + "{}", c.Typ
	case value == nil:
		return "0", types.Typ[types.Int]
	case ir.Is(c.Typ, types.IsComplex):
		return "(" + float(constant.Real(value), false) + " + " + float(constant.Imag(value), false) + "i)", types.Typ[types.Complex128]
	case ir.IsFloat(c.Typ):
		return float(value, c.Typ.Underlying() == types.Typ[types.Float32]), types.Typ[types.Float64]
	}
	n, _ := ir.IntOf(c)
	if name := c.Typ.Underlying().(*types.Basic).Name(); (name == "byte" || name == "rune") && (n >= ' ' && n <= '~' || n == '\n' || n == '\t') {
		return strconv.QuoteRune(rune(n)), types.Typ[types.Int32]
	}
	return constant.ToInt(value).ExactString(), types.Typ[types.Int]
}

func float(value constant.Value, single bool) string {
	f, _ := constant.Float64Val(constant.ToFloat(value))
	text := strconv.FormatFloat(f, 'g', -1, 64)
	if single {
		f, _ := constant.Float32Val(constant.ToFloat(value))
		text = strconv.FormatFloat(float64(f), 'g', -1, 32)
	}
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

// Meaning returns what stands on the right in the declaration of a type, or of an alias.
func Meaning(name types.Object) types.Type {
	if name.(*types.TypeName).IsAlias() {
		return types.Unalias(name.Type())
	}
	return name.Type().Underlying()
}
