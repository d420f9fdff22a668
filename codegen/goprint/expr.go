package goprint

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// An expr is the source of an expression.
type expr struct {
	text string
	prec int
	// typ, if not nil, is the type that the expression must be converted to where none is implied.
	typ     types.Type
	calls   bool   // it has a call, which Go evaluates ahead of the loads around it
	isCall  bool   // it is a call, or is evaluated in order with calls
	negated string // the source of its negation, if there is a simple one
	left    string // the source of its left operand, if it has two
}

func primary(text string) expr { return expr{text: text, prec: token.HighestPrec} }

func unary(op string, x expr) expr {
	return expr{text: op + x.at(token.HighestPrec), prec: token.UnaryPrec}
}

// at returns the expression as an operand of an operator of the given precedence.
func (e expr) at(prec int) string {
	if e.prec < prec {
		return "(" + e.text + ")"
	}
	return e.text
}

func (e expr) not() string {
	if e.negated != "" {
		return e.negated
	}
	return "!" + e.at(token.UnaryPrec)
}

// target returns what the pointer e points to. Before a selector or index, Go follows a pointer by itself.
func (e expr) target(implied bool) expr {
	switch {
	case e.prec == token.UnaryPrec && strings.HasPrefix(e.text, "&") && !strings.HasSuffix(e.text, "}"):
		if strings.HasPrefix(e.text, "&*") {
			return expr{text: e.text[1:], prec: token.UnaryPrec}
		}
		return primary(e.text[1:])
	case implied:
		return e
	}
	return unary("*", e)
}

// exact returns e with its type made explicit.
func (w *Writer) exact(e expr) expr {
	if e.typ != nil {
		e.text, e.prec, e.typ = w.conversion(e.typ, e.text), token.HighestPrec, nil
	}
	return e
}

// operands gives the source of a statement's operands: those folded into it, and the names of the rest.
type operands struct {
	*Writer
	folded map[*ir.Var]expr
}

// Value returns the source of an operand that has been declared, with its exact type.
func (w *Writer) Value(v ir.Value) string { return w.exact(operands{Writer: w}.value(v)).text }

// Place returns the source of a place whose operands have been declared.
func (w *Writer) Place(p *ir.Place) string { return operands{Writer: w}.place(p).text }

func (o operands) value(value ir.Value) expr {
	switch v := value.(type) {
	case *ir.Const:
		text, implied := o.constant(v)
		e := primary(text)
		if strings.HasPrefix(text, "-") {
			e.prec = token.UnaryPrec
		}
		if implied == nil || !types.Identical(implied, v.Typ) {
			e.typ = v.Typ
		}
		return e
	case *ir.FuncRef:
		return primary(o.Object(v.Object) + o.typeArgs(v.TypeArgs))
	}
	v := value.(*ir.Var)
	if e, ok := o.folded[v]; ok {
		return e
	}
	text, outer := o.Outer(v)
	switch {
	case v.Global:
		text = "&" + o.Object(v.Object)
	case !outer:
		text = o.names[v]
	}
	if strings.HasPrefix(text, "&") {
		return expr{text: text, prec: token.UnaryPrec}
	}
	return primary(text)
}

func (o operands) typed(v ir.Value) expr { return o.exact(o.value(v)) }

func (o operands) texts(values []ir.Value, spread bool) []string {
	var out []string
	for _, v := range values {
		out = append(out, o.value(v).text)
	}
	if spread {
		out[len(out)-1] = o.typed(values[len(values)-1]).text + "..."
	}
	return out
}

func (o operands) place(p *ir.Place) expr {
	var e expr
	switch p.Kind {
	case ir.Local:
		e = o.typed(p.Root)
	case ir.Deref:
		e = o.typed(p.Root).target(len(p.Path) > 0)
	case ir.Elem:
		if e = primary(o.Element(p.Root, o.value(p.Index).text)); e.text == "" {
			e = o.index(p.Root, p.Index)
		}
	}
	for _, step := range p.Path {
		if step.Field != nil {
			e = primary(e.at(token.HighestPrec) + "." + step.Field.Name())
		} else {
			e = primary(e.at(token.HighestPrec) + "[" + o.value(step.Index).text + "]")
		}
	}
	return e
}

func (o operands) index(x, i ir.Value) expr {
	return primary(o.typed(x).at(token.HighestPrec) + "[" + o.value(i).text + "]")
}

// expr returns the right side of s.
func (o operands) expr(s *ir.Stmt) expr {
	if text := o.onMap(s); text != "" {
		return primary(text)
	}
	switch s.Op {
	case ir.Copy:
		e := o.value(s.Args[0])
		if !types.Identical(s.Args[0].Type(), s.Dst[0].Typ) {
			e.typ = s.Dst[0].Typ
		}
		return e
	case ir.Unary:
		x := o.typed(s.Args[0])
		e := unary(s.Tok.String(), x)
		if s.Tok == token.NOT {
			e.negated = x.text
		}
		return e
	case ir.Binary:
		return o.binary(s)
	case ir.Convert:
		e := o.typed(s.Args[0])
		if e.typ = s.Dst[0].Typ; !s.Implicit {
			e = o.exact(e)
		}
		return expr{text: e.text, prec: e.prec, typ: e.typ}
	case ir.Load:
		return o.place(s.Place)
	case ir.Addr:
		return unary("&", o.place(s.Place))
	case ir.New:
		if x := o.value(s.Args[0]); !ir.IsZero(s.Args[0]) {
			return expr{text: "&" + x.text, prec: token.UnaryPrec}
		}
		return primary(o.Universe("new") + "(" + o.Type(ir.ElemOf(s.Dst[0].Typ)) + ")")
	case ir.Literal:
		return o.literal(s)
	case ir.Index, ir.Lookup:
		return o.index(s.Args[0], s.Args[1])
	case ir.Slice:
		return o.slice(s)
	case ir.Assert:
		return primary(o.typed(s.Args[0]).at(token.HighestPrec) + ".(" + o.Type(s.Dst[0].Typ) + ")")
	case ir.Closure:
		return primary("func" + o.Literal(s.Func, o.texts(s.Args, false)))
	case ir.Bind:
		return o.method(s)
	case ir.Builtin:
		return o.builtin(s)
	case ir.Row:
		args := o.texts(s.Args, s.Spread)
		for i, arg := range s.Args {
			if _, isConstant := arg.(*ir.Const); isConstant && !s.Spread {
				args[i] = o.typed(arg).text
			}
		}
		return primary(o.Special(s, args))
	}
	return o.call(s)
}

// onMap returns the call that the site wants in place of an operation on a map, or "".
func (o operands) onMap(s *ir.Stmt) string {
	name := library.MapOperation(s)
	if name == "" {
		return ""
	}
	switch function, method := o.MapOperation(name, s.Args[0]); {
	case function == "" && method == "":
		return ""
	case function == "":
		return method + "(" + strings.Join(o.texts(s.Args[1:], false), ", ") + ")"
	case method == "":
		return function + "(" + o.typed(s.Args[0]).text + ")"
	default:
		return function + "(" + o.typed(s.Args[0]).text + ")." + method + "(" + strings.Join(o.texts(s.Args[1:], false), ", ") + ")"
	}
}

var opposite = map[token.Token]token.Token{token.EQL: token.NEQ, token.NEQ: token.EQL}

func (o operands) binary(s *ir.Stmt) expr {
	x, y := o.value(s.Args[0]), o.value(s.Args[1])
	_, leftConstant := s.Args[0].(*ir.Const)
	_, rightConstant := s.Args[1].(*ir.Const)
	shifts := s.Tok == token.SHL || s.Tok == token.SHR
	if leftConstant && shifts {
		x = primary(o.conversion(s.Dst[0].Typ, x.text))
	} else if !leftConstant && (y.typ != nil || rightConstant) || leftConstant && rightConstant {
		x = o.exact(x)
	}
	if !rightConstant && leftConstant {
		y = o.exact(y)
	}
	prec := s.Tok.Precedence()
	join := func(op token.Token) string { return x.at(prec) + " " + op.String() + " " + y.at(prec+1) }
	e := expr{text: join(s.Tok), prec: prec, left: x.at(prec)}
	if op, ok := opposite[s.Tok]; ok {
		e.negated = join(op)
	}
	if t := s.Dst[0].Typ; ir.Is(t, types.IsBoolean) && !types.Identical(t, types.Typ[types.Bool]) {
		e.typ = t
	}
	return e
}

func (o operands) slice(s *ir.Stmt) expr {
	x := o.typed(s.Args[0])
	var bounds []string
	for i, bound := range s.Args[1:] {
		if bound != nil {
			bounds = append(bounds, o.value(bound).text)
		} else if i < 2 {
			bounds = append(bounds, "")
		}
	}
	return primary(x.target(true).at(token.HighestPrec) + "[" + strings.Join(bounds, ":") + "]")
}

func (o operands) literal(s *ir.Stmt) expr {
	elements := o.texts(s.Args, false)
	var parts []string
	switch t := s.Dst[0].Typ.Underlying().(type) {
	case *types.Map:
		for pair := range slices.Chunk(elements, 2) {
			parts = append(parts, pair[0]+": "+pair[1])
		}
	case *types.Struct:
		for i, e := range elements {
			parts = append(parts, t.Field(s.Keys[i]).Name()+": "+e)
		}
		if slices.ContainsFunc(s.Keys, func(i int) bool { return t.Field(i).Name() == "_" }) { // Only a full list can have it.
			parts = elements
		}
	default:
		for i, e := range elements {
			if i > 0 && s.Keys[i] != s.Keys[i-1]+1 || i == 0 && s.Keys[0] != 0 {
				e = fmt.Sprint(s.Keys[i], ": ", e)
			}
			parts = append(parts, e)
		}
	}
	return primary(o.Type(s.Dst[0].Typ) + "{" + strings.Join(parts, ", ") + "}")
}

func (o operands) builtin(s *ir.Stmt) expr {
	args := o.texts(s.Args, s.Spread)
	switch s.Name {
	case ir.Send:
		return expr{text: o.typed(s.Args[0]).text + " <- " + args[1]}
	case ir.Receive:
		return unary("<-", o.typed(s.Args[0]))
	case ir.Clone, ir.TryReceive:
		return primary(o.Special(s, args))
	case "append", "len", "cap", "copy", "clear", "delete", "close", "complex", "print", "println":
		for i, arg := range s.Args {
			if i == 0 || s.IsBuiltin("complex", "print", "println") {
				args[i] = o.typed(arg).text
			}
		}
	}
	if name, first := o.Callee(s); name != "" {
		return primary(name + "(" + strings.Join(append(first, args...), ", ") + ")")
	}
	if s.IsBuiltin("make") {
		args = slices.Insert(args, 0, o.Type(s.Dst[0].Typ))
	}
	return primary(o.Universe(s.Name) + "(" + strings.Join(args, ", ") + ")")
}

// method returns the method that s calls or binds, with its receiver.
func (o operands) method(s *ir.Stmt) expr {
	method := s.Method
	receiver := o.typed(s.Args[0])
	var typeArgs []types.Type
	if ref, ok := s.Callee.(*ir.FuncRef); ok {
		method, receiver = ref.Object, receiver.target(true)
		typeArgs = ref.TypeArgs[len(ref.TypeArgs)-method.Signature().TypeParams().Len():]
	}
	return primary(receiver.at(token.HighestPrec) + "." + method.Name() + o.typeArgs(typeArgs))
}

func (o operands) call(s *ir.Stmt) expr {
	args := o.texts(s.Args, s.Spread)
	ref, _ := s.Callee.(*ir.FuncRef)
	var name string
	if ref != nil || s.Method != nil {
		var first []string
		if name, first = o.Callee(s); name != "" {
			args = append(first, args...)
		}
	}
	switch {
	case name != "":
	case s.Method != nil || ref != nil && ref.Object.Signature().Recv() != nil:
		name, args = o.method(s).text, args[1:]
	case ref != nil && library.Of(s) != nil && inferable(s, ref):
		name = o.Object(ref.Object)
	default:
		name = o.typed(s.Callee).at(token.HighestPrec)
	}
	return primary(name + "(" + strings.Join(args, ", ") + ")")
}

// inferable reports whether the type arguments of a library's function follow from its first argument.
func inferable(s *ir.Stmt, ref *ir.FuncRef) bool {
	if len(s.Args) == 0 || len(ref.TypeArgs) == 0 {
		return false
	}
	_, isVar := s.Args[0].(*ir.Var)
	return isVar && ir.IsReference(s.Args[0].Type()) && types.Identical(ref.TypeArgs[0], s.Args[0].Type()) && !ref.Typ.Variadic()
}
