package specialise

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/runtime/fastfmt"
)

// A print whose format is constant, and whose operands have basic types, gets a function that appends each piece.
// That takes the same operands, so the call reads as it did.
//
//	fmt.Sprintf("%s: %d", name, n)        func knownSprintf(format string, a1 string, a2 int) string {
//	                                          var room [192]byte
//	                                          b := room[:0]
//	                                          b = append(b, a1...)
//	                                          b = append(b, ": "...)
//	                                          b = strconv.AppendInt(b, int64(a2), 10)
//	                                          return string(b)
//	                                      }
func printText(c *call) string {
	form := library.FormOfPrint(c.callee)
	first := c.callee.Signature().Params().Len() - 1
	operands, ok := c.printOperands(first)
	if !ok || len(operands) == 0 {
		return ""
	}
	format, what := "", "its operands' types"
	if form.Format {
		format, _ = c.constant(first - 1)
		what = "its format"
	} else {
		format = impliedFormat(operands, form.Line)
	}
	pieces, _ := fastfmt.Split(format)
	if len(pieces) != len(operands)+1 {
		return ""
	}
	for i, o := range operands {
		if verb := pieces[i].Verb; !verb.Prints(o.kind) || o.inMap && verb != (fastfmt.Verb{Letter: 'v'}) {
			return ""
		}
	}
	name := c.declare(fmt.Sprintf("%s %q %v", c.callee.Name(), format, operands), "known"+c.callee.Name(), func(name string) string {
		return fmt.Sprintf("// %s is %s for the format %q.\n", name, library.Spell(c.callee), format) + c.printer(name, form, pieces, operands)
	})
	if name == "" {
		return ""
	}
	c.redirect(name)
	return what
}

// An operand is a value that is printed, or a variable that is scanned.
type operand struct {
	kind    fastfmt.Kind
	typ     string // without any name that the script has given it
	bits    int    // of a number, or 0 if that depends on the platform
	defined bool   // the script has given it one
	inMap   bool   // it is a map from strings to such values
}

// operandOf describes a type that package fmt treats by its kind alone.
func (c *call) operandOf(t types.Type) (o operand, ok bool) {
	_, o.defined = types.Unalias(t).(*types.Named)
	basic, _ := t.Underlying().(*types.Basic)
	if basic == nil {
		if o.defined || ir.ElemOf(t) == nil || !types.Identical(ir.ElemOf(t), types.Typ[types.Byte]) {
			return o, false
		}
		switch t := t.Underlying().(type) {
		case *types.Slice:
			return operand{kind: fastfmt.Bytes, typ: "[]byte"}, true
		case *types.Array:
			return operand{kind: fastfmt.Bytes, typ: fmt.Sprintf("[%d]byte", t.Len())}, true
		}
		return o, false
	}
	for method := range c.MethodSet(t).Methods() {
		if slices.Contains(library.FormatMethods, method.Obj().Name()) {
			return o, false
		}
	}
	switch info := basic.Info(); {
	case info&types.IsUntyped != 0:
	case info&types.IsUnsigned != 0:
		o.kind = fastfmt.Uint
	case info&types.IsInteger != 0:
		o.kind = fastfmt.Int
	case info&types.IsFloat != 0:
		o.kind = fastfmt.Float
	case info&types.IsString != 0:
		o.kind = fastfmt.String
	case info&types.IsBoolean != 0:
		o.kind = fastfmt.Bool
	}
	if o.typ = basic.Name(); basic.Info()&types.IsNumeric != 0 && !slices.Contains([]types.BasicKind{types.Int, types.Uint, types.Uintptr}, basic.Kind()) {
		o.bits = 8 * int(c.Script.Sizes.Sizeof(basic))
	}
	return o, o.kind != ""
}

// printOperands describes the operands from first on.
func (c *call) printOperands(first int) (operands []operand, ok bool) {
	for i := first; i < len(c.Args) && !c.Spread; i++ {
		t := c.operand(i).Type()
		o, ok := c.operandOf(t)
		if isMapOfStrings(t) {
			o, ok = c.operandOf(ir.ElemOf(t))
			o.inMap, ok = true, ok && !o.defined && o.kind != fastfmt.Bytes
		}
		// Go reads a variable after the calls among the other operands, but may read a byte, an array or a map before them in
		// order to box it.
		boxedEarly := o.inMap || o.kind == fastfmt.Bool || o.bits == 8 || o.kind == fastfmt.Bytes && !ir.IsSlice(t)
		if !ok || boxedEarly && c.actsAfter(i) {
			return nil, false
		}
		operands = append(operands, o)
	}
	return operands, true
}

// isMapOfStrings reports whether t is a map type with no name, whose keys are plain strings.
func isMapOfStrings(t types.Type) bool {
	m, ok := types.Unalias(t).(*types.Map)
	return ok && types.Identical(m.Key(), types.Typ[types.String])
}

// printsMap reports whether c prints such a map, which may take long even once: the library sorts its keys by reflection.
func (c *call) printsMap() bool {
	return library.Of(c.Stmt).Special == library.PrintText && slices.ContainsFunc(c.syntax.Args, func(arg ast.Expr) bool {
		return isMapOfStrings(c.pkg.Info.TypeOf(arg))
	})
}

func (o operand) isString() bool { return o.kind == fastfmt.String && !o.inMap }

// actsAfter reports whether the operands after operand i hold a call, or anything else that Go orders like one.
func (c *call) actsAfter(i int) bool {
	return slices.ContainsFunc(c.flow.Stmts, func(s *ir.Stmt) bool {
		return (s.Op == ir.Call || s.Op == ir.Builtin && !s.IsBuiltin("len", "cap")) && c.syntax.Args[i].End() <= s.Pos && s.Pos < c.syntax.Rparen
	})
}

// impliedFormat returns the format by which Print or Println prints.
func impliedFormat(operands []operand, line bool) string {
	format := "%v"
	for i, o := range operands[1:] {
		if line || !o.isString() && !operands[i].isString() {
			format += " "
		}
		format += "%v"
	}
	if line {
		format += "\n"
	}
	return format
}

func (c *call) printer(name string, form library.PrintForm, pieces []fastfmt.Piece, operands []operand) string {
	fast := c.runtime("fastfmt")
	var typeParams, params, args []string
	results, begin, end := "(int, error)", "line := "+fast+".NewLine()\nb := line.Bytes\n", "line.Finish(w, b)"
	const onStack = "var room [192]byte\nb := room[:0]\n"
	switch form.To {
	case library.ToString:
		results, begin, end = "string", onStack, "string(b)"
	case library.ToSlice: // One append makes it grow as the library's does.
		params, args, results, begin, end = []string{"to []byte"}, []string{"to"}, "[]byte", onStack, "append(to, b...)"
	case library.ToWriter:
		params, args = []string{"w " + c.imported(library.Writer.Path) + "." + library.Writer.Name}, []string{"w"}
	case library.ToStdout:
		end = "line.Finish(" + c.imported(library.Stdout.Path) + "." + library.Stdout.Name + ", b)"
	}
	if form.Format {
		params, args = append(params, "format string"), append(args, "format")
	}
	body := ""
	for i, p := range pieces {
		if p.Text != "" {
			body += fmt.Sprintf("b = append(b, %q...)\n", p.Text)
		}
		if i == len(operands) {
			break
		}
		o, arg := operands[i], fmt.Sprint("a", i+1)
		typ, appended := o.typ, c.appendOperand(p.Verb, o, arg)
		if o.inMap {
			typ = "map[string]" + o.typ
			appended = fmt.Sprintf("%s.Map(b, %s, func(b []byte, %[2]s %s) []byte { return %s })", fast, arg, o.typ, appended)
		}
		if o.defined { // A type parameter stands for a type that may have no name here.
			typ = strings.ToUpper(arg)
			typeParams = append(typeParams, typ+" ~"+o.typ)
		}
		params, args, body = append(params, arg+" "+typ), append(args, arg), body+"b = "+appended+"\n"
	}
	if typeParams != nil {
		name += "[" + strings.Join(typeParams, ", ") + "]"
	}
	return fmt.Sprintf("func %s(%s) %s {\nif !%s.Allowed {\nreturn %s(%s)\n}\n%s%sreturn %s\n}",
		name, strings.Join(params, ", "), results, fast, c.original(), strings.Join(args, ", "), begin, body, end)
}

// original returns how the added file refers to the function that is called.
func (c *call) original() string { return c.imported(c.callee.Pkg().Path()) + "." + c.callee.Name() }

// appendOperand returns an expression that appends arg to b.
func (c *call) appendOperand(v fastfmt.Verb, o operand, arg string) string {
	wide := map[fastfmt.Kind]string{fastfmt.Int: "int64", fastfmt.Uint: "uint64", fastfmt.Float: "float64", fastfmt.String: "string", fastfmt.Bool: "bool"}[o.kind]
	switch {
	case o.kind == fastfmt.Bytes && o.typ != "[]byte":
		arg += "[:]"
	case o.kind != fastfmt.Bytes && (o.defined || o.typ != wide):
		arg = wide + "(" + arg + ")"
	}
	plain := v == fastfmt.Verb{Letter: v.Letter} && strings.IndexByte("svd", v.Letter) >= 0
	switch {
	case plain && (o.kind == fastfmt.String || o.kind == fastfmt.Bytes):
		return "append(b, " + arg + "...)"
	case plain && o.kind == fastfmt.Int:
		return fmt.Sprintf("%s.%s(b, %s, 10)", c.imported(library.AppendInt.Path), library.AppendInt.Name, arg)
	case o.kind == fastfmt.Float:
		arg += fmt.Sprint(", ", o.bits)
	}
	return fmt.Sprintf("%s.%s(b, %s)", c.verb(v), o.kind, arg)
}

// verb returns a literal for v.
func (c *call) verb(v fastfmt.Verb) string {
	text := fmt.Sprintf("%s.Verb{Letter: %q", c.runtime("fastfmt"), v.Letter)
	for i, set := range []bool{v.Left, v.Zero, v.Plus, v.HasPrecision} {
		if set {
			text += ", " + []string{"Left", "Zero", "Plus", "HasPrecision"}[i] + ": true"
		}
	}
	if v.Precision > 0 {
		text += fmt.Sprint(", Precision: ", v.Precision)
	}
	if v.Width > 0 {
		text += fmt.Sprint(", Width: ", v.Width)
	}
	return text + "}"
}

// formatFloat sends a float that may have a fixed number of places to the runtime.
func formatFloat(c *call) string {
	letter, letterKnown := ir.IntOf(c.Args[len(c.Args)-3])
	if places, known := ir.IntOf(c.Args[len(c.Args)-2]); known && places < 0 || letterKnown && letter != 'f' {
		return ""
	}
	c.redirect(c.editor.Import(c.syntax.Pos(), library.Runtime+"number") + "." + c.callee.Name())
	return "a fixed number of places"
}
