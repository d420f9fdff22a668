package sorts

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A side says which of the two elements a term is of.
type side int

const (
	fixed side = iota // neither
	left
	right
)

// A term is an expression of at most one element. Its names mean, at the sort, what they did where they were met, so
// terms with the same text are the same function.
type term struct {
	text     string // a primary expression
	typ      types.Type
	side     side
	constant constant.Value
	parts    map[string]bool // the texts of all that is evaluated with it
	respelt  []string        // pairs of a part's text and how the script has it, the outermost first

	isElement bool
	costly    bool
	product   bool // Go may fuse it with a sum, and might do so in the key but not in the comparator
}

// pointer stands, in a term, for the name of a pointer to the element. No Go text has that character.
const pointer = "\x00"

func (t *term) shown() string {
	text := t.text
	for pair := range slices.Chunk(t.respelt, 2) {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return bare(strings.NewReplacer("(*(*"+pointer+"))", "e", "(*"+pointer+")", "e", pointer, "e").Replace(text))
}

// bare returns an expression without the parentheses around it.
func bare(text string) string {
	if len(text) < 2 || text[0] != '(' || strings.ContainsAny(text, "\"'") {
		return text
	}
	depth := 0
	for i, c := range text {
		if depth += strings.Count("(", string(c)) - strings.Count(")", string(c)); depth == 0 && i < len(text)-1 {
			return text
		}
	}
	return text[1 : len(text)-1]
}

func (c *call) element(s side) *term {
	return &term{text: "(*" + pointer + ")", typ: c.elem, side: s, isElement: true}
}

func (c *call) variable(object *types.Var, t types.Type) *term {
	name := c.name(object)
	return &term{text: name, typ: t, parts: map[string]bool{name: true}}
}

// constant returns a term whose text has the type of k wherever it stands, unless that is the default type.
func (c *call) constant(k *ir.Const) *term {
	t := &term{typ: k.Typ, constant: k.Val}
	switch {
	case k.Val != nil:
	case ir.IsReference(k.Typ):
		t.text = c.name(types.Universe.Lookup("nil"))
		return t
	case ir.IsString(k.Typ):
		t.constant = constant.MakeString("")
	case ir.Is(k.Typ, types.IsBoolean):
		t.constant = constant.MakeBool(false)
	case ir.Is(k.Typ, types.IsNumeric):
		t.constant = constant.MakeInt64(0)
	default:
		refuse("builds a value")
	}
	switch t.text = t.constant.ExactString(); {
	case ir.Is(k.Typ, types.IsComplex):
		refuse("computes with complex numbers")
	case ir.Is(k.Typ, types.IsFloat):
		x, _ := constant.Float64Val(t.constant)
		t.text = strconv.FormatFloat(x, 'g', -1, 64)
	case ir.Is(k.Typ, types.IsInteger):
		t.constant = constant.ToInt(t.constant)
		t.text = t.constant.ExactString()
	case ir.Is(k.Typ, types.IsBoolean):
		c.name(types.Universe.Lookup(t.text))
	}
	if basic, ok := k.Typ.(*types.Basic); !ok || basic.Kind() != types.Int && basic.Info()&(types.IsString|types.IsBoolean) == 0 {
		t.text = c.spell(k.Typ) + "(" + t.text + ")"
	} else if t.text[0] == '-' {
		t.text = "(" + t.text + ")"
	}
	return t
}

// combine returns the term that the format makes of others. Risky says that it may panic.
func (r *run) combine(typ types.Type, risky bool, format string, operands ...*term) *term {
	t := &term{typ: typ, parts: map[string]bool{}}
	var texts []any
	for _, operand := range operands {
		t.side, t.costly, texts = t.side|operand.side, t.costly || operand.costly, append(texts, operand.text)
		maps.Copy(t.parts, operand.parts)
		t.respelt = append(t.respelt, operand.respelt...)
	}
	const longest = 2000 // Each use of a variable repeats its text.
	if t.text = fmt.Sprintf(format, texts...); t.side == left|right || len(t.text) > longest {
		refuse("computes something of both elements")
	}
	if t.parts[t.text] = true; risky {
		r.risky = including(r.risky, t)
	}
	return t
}

func (r *run) operator(op token.Token, x, y *term, result types.Type) *term {
	divides := op == token.QUO || op == token.REM
	switch {
	case x.constant != nil && (y.constant != nil || op == token.SHL || op == token.SHR), divides && y.constant != nil && constant.Sign(y.constant) == 0:
		refuse("computes with constants") // Go would give them other types, or reject them.
	case (op == token.ADD || op == token.SUB) && (x.product || y.product):
		refuse("adds to a float product, which Go may round in two ways")
	case !isValue(x.typ) && (x.text != "nil" && y.text != "nil"):
		refuse("compares references")
	}
	t := r.combine(result, (divides || op == token.SHL || op == token.SHR) && y.constant == nil, "(%s "+strings.ReplaceAll(op.String(), "%", "%%")+" %s)", x, y)
	t.product, t.costly = ir.IsFloat(result) && (op == token.MUL || op == token.QUO), t.costly || ir.IsString(result)
	return t
}

// isValue reports whether a t leads to no memory that anything changes.
func isValue(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return isValue(u.Elem())
	case *types.Struct:
		return library.Time.IsType(t) || !slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return !isValue(f.Type()) })
	}
	return !ir.IsReference(t)
}

func (r *run) convert(x *term, to types.Type) value {
	if x.constant != nil && ir.IsWide(x.typ) && ir.IsWide(to) {
		return r.fold(to, x.constant)
	}
	if _, isBasic := to.Underlying().(*types.Basic); x.constant != nil || !isBasic || !isValue(x.typ) {
		refuse("converts %s", x.shown())
	}
	return r.combine(to, false, r.spell(to)+"(%s)", x)
}

// expression returns the term for an operation on strings, slices or maps.
func (r *run) expression(s *ir.Stmt, args []value) *term {
	var operands []*term
	for i, v := range args {
		if s.Args[i] == nil { // a bound that is left out
			v = &term{}
		}
		operands = append(operands, r.term(v))
	}
	if len(operands) == 0 || !slices.ContainsFunc(operands, func(t *term) bool { return t.constant == nil }) {
		refuse("builds a value")
	}
	switch first, result := operands[0], s.Dst[0].Typ; {
	case s.Op == ir.Index:
		return r.combine(result, true, "%s[%s]", operands...)
	case s.Op == ir.Slice && s.Args[3] == nil && first.constant == nil:
		return r.combine(result, true, "%s[%s:%s]", operands[:3]...)
	case s.Op == ir.Lookup:
		t := r.combine(result, !isValue(operands[1].typ), "%s[%s]", operands...)
		t.costly = true
		return t
	case s.IsBuiltin("len") && (ir.IsString(first.typ) || ir.IsSlice(first.typ) || ir.IsMap(first.typ)), s.IsBuiltin("min", "max"):
		return r.combine(result, false, r.name(types.Universe.Lookup(s.Name))+arguments(len(operands)), operands...)
	}
	refuse("builds a value, or has an effect")
	return nil
}

func arguments(n int) string { return "(" + strings.Join(slices.Repeat([]string{"%s"}, n), ", ") + ")" }

// place returns what p holds, and whether it lies in one of the two elements, a variable or a register.
func (f *frame) place(p *ir.Place) (t *term, direct bool) {
	root := f.operand(p.Root)
	at, isAddress := root.(address)
	switch i, isIndex := f.operand(p.Index).(index); {
	case p.Kind == ir.Local:
		t, direct = f.term(root), true
	case isAddress:
		t, direct = at.of, true
	case isIndex:
		t, direct = f.indexed(root, i), true
	case p.Kind == ir.Deref:
		if t = f.combine(ir.ElemOf(p.Root.Type()), true, "(*%s)", f.term(root)); f.mayMove(p) {
			refuse("reads %s, which the sort may move", t.shown())
		}
	default:
		slice := f.term(root)
		t = f.combine(ir.ElemOf(slice.typ), true, "%s[%s]", slice, f.term(f.operand(p.Index)))
		if slice.side == fixed && types.Identical(t.typ, f.elem) {
			f.check("Beside", slice)
		} else if f.mayMove(p) {
			refuse("reads %s, which the sort may move", t.shown())
		}
	}
	for holder, step := range p.Steps() {
		if step.Field == nil {
			t = f.combine(ir.ElemOf(holder), true, "%s[%s]", t, f.term(f.operand(step.Index)))
			continue
		}
		if !f.Facts.From(f.pkg.Types).Sees(step.Field) {
			refuse("needs %s, which cannot be named there", step.Field.Name())
		}
		if short := *t; strings.HasPrefix(t.text, "(*") && bare(t.text) != t.text && !strings.HasPrefix(t.text, "(*(*") {
			short.text, t = bare(t.text)[1:], &short // A selector follows one pointer by itself.
		}
		t = f.combine(step.Field.Type(), false, "%s."+step.Field.Name(), t)
	}
	return t, direct
}

// indexed returns the element at i of a slice, which must be the one that is sorted.
func (r *run) indexed(slice value, i index) *term {
	if _, ok := slice.(rows); !ok || i.offset != nil {
		t := r.term(slice)
		if r.Comparator != library.ByIndices || t.side != fixed || !types.Identical(ir.ElemOf(t.typ), r.elem) {
			refuse("looks into %s, which is not what is sorted", t.shown())
		}
		if i.offset != nil {
			t = r.combine(t.typ, true, "%s[%s:]", t, i.offset)
		}
		r.check("Over", t)
	}
	if stored := r.stored[i.side]; stored != nil {
		return stored
	}
	return r.element(i.side)
}

func (r *run) check(method string, t *term) {
	if !slices.ContainsFunc(r.checks, func(c check) bool { return c.method == method && c.text == t.text }) {
		r.checks = append(r.checks, check{method, t})
	}
}

func alike(a, b types.Type) bool { return types.IdenticalIgnoreTags(a.Underlying(), b.Underlying()) }

func holdsArrayOf(t, elem types.Type) bool {
	return ir.Holds(t, func(part types.Type) bool {
		array, ok := part.Underlying().(*types.Array)
		return ok && alike(array.Elem(), elem)
	})
}

// mayMove reports whether, by its type, p can lie in the array that is sorted. A slice leads only into an array, but
// a pointer may lead to any part of an element.
func (c *call) mayMove(p *ir.Place) bool {
	if p.Kind == ir.Local {
		return false
	}
	t := ir.ElemOf(p.Root.Type())
	if v, ok := p.Root.(*ir.Var); ok && v.Cell {
		return holdsArrayOf(t, c.elem)
	}
	return holdsArrayOf(t, c.elem) || alike(t, c.elem) || holdsArrayOf(c.elem, t) ||
		p.Kind == ir.Deref && ir.Holds(c.elem, func(part types.Type) bool { return alike(part, t) })
}

// application returns the term for a call whose operands are of one element, or nil if it must be followed instead.
func (f *frame) application(s *ir.Stmt, callee function, args []value) *term {
	var operands []*term
	for _, v := range args {
		operands = append(operands, f.term(v))
	}
	if len(s.Dst) == 0 || len(s.Dst) > 2 || slices.ContainsFunc(operands, func(t *term) bool { return t.product }) {
		return nil
	}
	var object types.Object
	if v, ok := s.Callee.(*ir.Var); ok && v.Object != nil && callee.literal != nil && f.onlyComputes(callee.literal) {
		object = v.Object
	} else if ref := callee.ref; ref != nil && (len(ref.TypeArgs) == 0 || library.ReadsPartitioned(ref.Object)) && f.callOnlyComputes(ref, s.Args) {
		object = callee.ref.Object
	}
	if object == nil || !f.Facts.From(f.pkg.Types).Sees(object) {
		return nil
	}
	var format string
	if fn, ok := object.(*types.Func); ok && fn.Signature().Recv() != nil {
		format = "%s." + fn.Name() + arguments(len(operands)-1)
	} else {
		format = f.name(object) + arguments(len(operands))
	}
	shown := format
	if fn, ok := object.(*types.Func); ok && library.ReadsPartitioned(fn) {
		shown = library.SpellPartitioned(fn)
	}
	if len(s.Dst) == 2 {
		format = f.runtime("First") + "(" + format + ")"
	}
	t := f.combine(s.Dst[0].Typ, true, format, operands...)
	if shown != format {
		t.respelt = append([]string{t.text, f.combine(t.typ, false, shown, operands...).text}, t.respelt...)
	}
	t.costly, t.product = true, ir.Holds(t.typ, ir.IsFloat)
	return t
}

func (c *call) callOnlyComputes(ref *ir.FuncRef, args []ir.Value) bool {
	if library.ReadsPartitioned(ref.Object) {
		return true
	} else if c.Owns(ref.Object.Pkg()) {
		fn := c.Facts.Func(ref)
		return fn != nil && c.onlyComputes(fn)
	}
	return library.Describe(ref.Object, ref.Version).OnlyComputes() && !slices.ContainsFunc(args, func(v ir.Value) bool { return !isValue(v.Type()) })
}

// onlyComputes reports whether fn ends, has no effect, and reads nothing that the sort moves.
func (c *call) onlyComputes(fn *ir.Func) bool {
	if verdict, known := c.computing[fn]; known {
		return verdict
	}
	c.computing[fn] = false // what a recursive call sees
	c.computing[fn] = !ir.Any(fn.Body, func(s *ir.Stmt) bool {
		switch ref, named := s.Callee.(*ir.FuncRef); s.Op {
		case ir.Copy, ir.Unary, ir.Binary, ir.Index, ir.Slice, ir.Lookup, ir.Literal, ir.If, ir.Block, ir.Break, ir.Return, ir.Label, ir.Addr:
			return false
		case ir.Convert:
			return !isValue(s.Args[0].Type()) && isValue(s.Dst[0].Typ)
		case ir.Load:
			return c.mayMove(s.Place)
		case ir.Store:
			return s.Place.Kind != ir.Local
		case ir.Range: // A map's order varies.
			return !ir.IsSlice(s.Args[0].Type()) && !ir.IsString(s.Args[0].Type())
		case ir.Builtin:
			return s.Mode != ir.Now || !s.IsBuiltin("len", "min", "max") || ir.IsChan(s.Args[0].Type())
		case ir.Call:
			return s.Mode != ir.Now || !named || !c.callOnlyComputes(ref, s.Args)
		}
		return true
	})
	return c.computing[fn]
}
