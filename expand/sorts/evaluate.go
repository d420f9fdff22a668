package sorts

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A value is what a register holds during a run: a *term, or one of the types below. It is nil if nothing is known.
type value any

type (
	// An index is that of one of the two elements, plus any offset.
	index struct {
		side   side
		offset *term
	}
	// An address points to an element or a part of one, which is about to move, or to a variable.
	address struct{ of *term }
	// A difference is an integer of which only the sign is known.
	difference int
	// rows is the receiver of Len, Less and Swap, and length is its length.
	rows   struct{}
	length struct{}
	// A measure is the length of a part of a wrapper, before its rows are known.
	measure struct{ of *term }
	// A function has a name, or is a literal whose free variables are named as they are at the sort.
	function struct {
		ref     *ir.FuncRef
		literal *ir.Func
	}
)

// A run evaluates a comparator, given how some terms compare. It stops at the first that it has not been given.
type run struct {
	*call
	given    map[string]outcome
	settings map[string]bool
	depth    int

	// These gather over all runs.
	asked      []*term
	risky      []*term // may panic
	checks     []check
	subtracted map[string]bool

	stored map[side]*term // by Swap; nil in any other function
}

// A check is a slice that the runtime must hold against the one that is sorted.
type check struct {
	method string
	*term
}

func (c *call) newRun(settings map[string]bool) *run {
	return &run{call: c, settings: settings, subtracted: map[string]bool{}}
}

// decide returns whether the left element precedes, or else the term that must be decided first.
func (r *run) decide(compare comparator) (precedes bool, open *term) {
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case *term:
			open = stop
		default:
			panic(stop)
		}
	}()
	r.depth = 0
	result := compare(r)
	if r.Comparator == library.ByElements { // The library asks only whether it is negative.
		return r.signOf(result) < 0, nil
	}
	return r.truth(result), nil
}

func (r *run) ask(t *term) outcome {
	if _, as := kindOf(t.typ); as == nil {
		refuse("compares %s, which is no number, string, truth or time", t.shown())
	}
	o, ok := r.given[t.text]
	if r.asked = including(r.asked, t); !ok && r.given != nil {
		panic(t)
	}
	return o
}

func including(list []*term, t *term) []*term {
	if slices.ContainsFunc(list, func(known *term) bool { return known.text == t.text }) {
		return list
	}
	return append(list, t)
}

func (r *run) truth(v value) bool {
	switch t := r.term(v); {
	case t.constant != nil:
		return constant.BoolVal(t.constant)
	case t.side == fixed:
		truth, ok := r.settings[t.text]
		if !ok && r.given == nil {
			refuse(oddMethods)
		} else if !ok {
			panic(t)
		}
		// The text that chooses the keys evaluates it too.
		r.risky = slices.DeleteFunc(r.risky, func(part *term) bool { return t.parts[part.text] })
		return truth
	default:
		o := r.ask(t)
		return o == bothTrue || o == greater && t.side == left || o == less && t.side == right
	}
}

func (r *run) signOf(v value) int {
	if d, ok := v.(difference); ok {
		return int(d)
	}
	t := r.term(v)
	if t.constant == nil || t.constant.Kind() != constant.Int {
		refuse("takes the sign of %s", t.shown())
	}
	return constant.Sign(t.constant)
}

func (r *run) term(v value) *term {
	t, ok := v.(*term)
	if !ok {
		refuse("uses an index, an address or a result in a way that is not followed")
	}
	return t
}

// spansSides reports whether the values are not all terms of one element.
func spansSides(values ...value) bool {
	var sides side
	for _, v := range values {
		t, ok := v.(*term)
		if !ok {
			return true
		}
		sides |= t.side
	}
	return sides == left|right
}

// compare returns the sign of x - y, which must be one term of the two elements.
func (r *run) compare(x, y value) int {
	a, b := r.term(x), r.term(y)
	if a.text != b.text || a.side|b.side != left|right {
		refuse("compares %s of one element with %s of the other", a.shown(), b.shown())
	}
	if a.side == left {
		return r.ask(a).sign()
	}
	return -r.ask(a).sign()
}

func (r *run) relation(sign int, op token.Token) value {
	return r.constant(ir.Bool(constant.Compare(constant.MakeInt64(int64(sign)), op, constant.MakeInt64(0))))
}

func isComparison(op token.Token) bool { return op.Precedence() == token.EQL.Precedence() }

func (r *run) binary(op token.Token, x, y value, result types.Type) value {
	a, _ := x.(*term)
	b, _ := y.(*term)
	if _, isIndex := y.(index); isIndex && op == token.ADD {
		x, b = y, a
	}
	switch x := x.(type) {
	case index:
		if op == token.ADD && x.offset == nil && b != nil && b.side == fixed {
			return index{x.side, b}
		}
	case difference:
		if isComparison(op) && r.signOf(r.term(y)) == 0 {
			return r.relation(int(x), op)
		}
	}
	a, b = r.term(x), r.term(y)
	switch {
	case a.constant != nil && b.constant != nil && isComparison(op):
		return r.constant(ir.Bool(constant.Compare(a.constant, op, b.constant)))
	case a.constant != nil && b.constant != nil && op == token.MUL && ir.IsWide(result): // as by a direction
		return r.fold(result, constant.BinaryOp(a.constant, op, b.constant))
	case !spansSides(a, b):
		return r.operator(op, a, b, result)
	case isComparison(op) && !library.Time.IsType(a.typ):
		return r.relation(r.compare(a, b), op)
	case op == token.SUB && ir.IsWide(a.typ):
		r.subtracted[a.text] = true
		return difference(r.compare(a, b))
	}
	refuse("applies %s to both elements", op)
	return nil
}

// fold returns a small integer constant.
func (r *run) fold(t types.Type, n constant.Value) value {
	if constant.BitLen(n) > 8 {
		refuse("computes with constants")
	}
	return r.constant(&ir.Const{Typ: t, Val: n})
}

// invoke runs a function, and returns its only result.
func (r *run) invoke(f function, args ...value) value {
	fn := f.literal
	if f.ref != nil {
		s := &ir.Stmt{Op: ir.Call, Callee: f.ref}
		if what := library.ComparisonOf(s); what != 0 {
			return r.comparison(what, args)
		} else if library.InRuntime(f.ref.Object) {
			refuse("looks into a variable that is kept in chunks")
		} else if fn = r.Facts.Func(f.ref); fn == nil || !r.Owns(fn.Package) {
			refuse("calls %s", f.ref.Object.FullName())
		}
	}
	const deepest = 8
	if r.depth++; r.depth > deepest || fn.HasDefer || fn.Variadic || len(fn.Results) > 1 {
		refuse("calls %s, which is not followed", fn.Name)
	}
	frame := &frame{r, fn, map[*ir.Var]value{}}
	for i, param := range fn.Params {
		frame.registers[param] = args[i]
	}
	end := frame.execute(fn.Body)
	if r.depth--; end == nil || len(end.Args) == 0 {
		return nil
	}
	return frame.operand(end.Args[0])
}

func (r *run) comparison(what library.Comparison, args []value) value {
	switch what {
	case library.Sign:
		return r.constant(ir.Int(r.compare(args[0], args[1])))
	case library.Precedes:
		return r.relation(r.compare(args[0], args[1]), token.LSS)
	case library.Follows:
		return r.relation(r.compare(args[0], args[1]), token.GTR)
	case library.Equals:
		return r.relation(r.compare(args[0], args[1]), token.EQL)
	}
	if i := slices.IndexFunc(args, func(v value) bool { return r.signOf(v) != 0 }); i >= 0 {
		return args[i]
	}
	return difference(0)
}

// A frame is one call in a run.
type frame struct {
	*run
	fn        *ir.Func
	registers map[*ir.Var]value
}

func (f *frame) operand(v ir.Value) value {
	switch v := v.(type) {
	case *ir.Const:
		return f.constant(v)
	case *ir.FuncRef:
		return function{ref: v}
	case *ir.Var:
		if !v.Global && !slices.Contains(f.fn.Free, v) {
			return f.registers[v]
		} else if v.Cell && holdsArrayOf(ir.ElemOf(v.Typ), f.elem) {
			refuse("reads %s, which the sort may move", v.Name)
		} else if v.Cell {
			return address{f.variable(v.Object, ir.ElemOf(v.Typ))}
		} else if ir.IsFunc(v.Typ) {
			return f.resolve(f.fn, v)
		}
		return f.variable(v.Object, v.Typ)
	}
	return nil
}

func (f *frame) operands(list []ir.Value) (values []value) {
	for _, v := range list {
		values = append(values, f.operand(v))
	}
	return values
}

// execute runs a list, and returns the Break or Return that leaves it, or nil.
func (f *frame) execute(list []*ir.Stmt) *ir.Stmt {
	for _, s := range list {
		var jump *ir.Stmt
		switch s.Op {
		case ir.Return, ir.Break:
			return s
		case ir.Block:
			jump = f.execute(s.Body)
		case ir.If:
			if f.truth(f.operand(s.Args[0])) {
				jump = f.execute(s.Body)
			} else {
				jump = f.execute(s.Else)
			}
		case ir.Store:
			f.store(s)
		case ir.Label:
		default:
			if len(s.Dst) == 0 && s.Op != ir.Call || s.Mode != ir.Now || s.IsLoop() {
				refuse("has a loop or an effect")
			}
			result := f.compute(s)
			for _, v := range s.Dst { // Nothing is known of a second result.
				f.registers[v], result = result, nil
			}
		}
		if jump != nil && jump.Target != s {
			return jump
		}
	}
	return nil
}

// store follows what Swap does.
func (f *frame) store(s *ir.Stmt) {
	_, ofRows := f.operand(s.Place.Root).(rows)
	at, isIndex := f.operand(s.Place.Index).(index)
	if f.stored == nil || !ofRows || !isIndex || at.offset != nil || len(s.Place.Path) > 0 {
		refuse("changes something")
	}
	f.stored[at.side] = f.term(f.operand(s.Args[0]))
}

// compute returns the first result of s.
func (f *frame) compute(s *ir.Stmt) value {
	args := f.operands(s.Args)
	if s.Op == ir.Call {
		return f.callOf(s, args)
	}
	result := s.Dst[0].Typ
	switch s.Op {
	case ir.Copy:
		return args[0]
	case ir.Load:
		t, _ := f.place(s.Place)
		return f.unwrap(t)
	case ir.Addr:
		t, moves := f.place(s.Place)
		if moves {
			return address{t}
		}
		return f.combine(types.NewPointer(t.typ), true, "(&%s)", t)
	case ir.New: // Nothing is ever stored in it.
		return address{f.term(args[0])}
	case ir.Binary:
		return f.binary(s.Tok, args[0], args[1], result)
	case ir.Unary:
		return f.unary(s.Tok, args[0], result)
	case ir.Convert:
		if _, ok := args[0].(difference); ok && ir.IsWide(result) {
			return args[0]
		}
		return f.convert(f.term(args[0]), result)
	case ir.Builtin:
		if s.Name == "len" && args[0] == value(rows{}) {
			return length{}
		} else if t, ok := args[0].(*term); ok && s.Name == "len" && f.wrapper != nil && f.wrapper.rows == nil {
			return measure{t}
		}
	}
	return f.expression(s, args)
}

func (f *frame) unary(op token.Token, x value, result types.Type) value {
	if d, ok := x.(difference); ok && op == token.SUB {
		return -d
	}
	switch t := f.term(x); {
	case op == token.NOT:
		return f.constant(ir.Bool(!f.truth(t)))
	case t.constant == nil:
		negated := f.combine(result, false, "("+op.String()+"%s)", t)
		negated.product = t.product
		return negated
	case op == token.SUB && ir.IsWide(result):
		return f.fold(result, constant.UnaryOp(op, t.constant, 0))
	}
	refuse("computes with constants")
	return nil
}

func (f *frame) callOf(s *ir.Stmt, args []value) value {
	callee, ok := f.operand(s.Callee).(function)
	if !ok || s.Spread {
		refuse(unknownFunction)
	}
	joins := library.ComparisonOf(s) == library.FirstNonzero
	// Len and Swap, which are run with nothing given, are always followed.
	if !joins && f.given != nil && !spansSides(args...) {
		if t := f.application(s, callee, args); t != nil {
			return t
		}
	}
	return f.invoke(callee, args...)
}
