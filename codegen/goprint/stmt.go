package goprint

import (
	"cmp"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A block is a list being written. Temporaries wait on a stack in case the next statement is their only use.
type block struct {
	*body
	lines   strings.Builder
	pending []temporary
}

type temporary struct {
	v    *ir.Var
	stmt *ir.Stmt
	expr expr
}

func (b *body) list(list []*ir.Stmt) *block {
	k := &block{body: b}
	for _, s := range list {
		k.stmt(s)
	}
	return k
}

func (k *block) String() string {
	k.flush()
	return k.lines.String()
}

func (k *block) line(s *ir.Stmt, text string) { k.lines.WriteString(k.marked(s, text) + "\n") }

// marked gives the first line of a statement's text the statement's position.
func (k *block) marked(s *ir.Stmt, text string) string {
	if mark := k.Mark(cmp.Or(s.Blame, s.Pos)); mark != "" {
		first, rest, more := strings.Cut(text, "\n")
		if text = mark + first + script.Generated; more {
			text += "\n" + rest
		}
	}
	return text
}

func (k *block) flush() {
	for _, t := range k.pending {
		k.line(t.stmt, k.Declare(t.v)+" := "+k.exact(t.expr).text)
	}
	k.pending = nil
}

// fold takes from the stack the temporaries that s uses, as far as Go would still evaluate them in the same order.
func (k *block) fold(s *ir.Stmt) (o operands, calls bool) {
	o = operands{k.Writer, map[*ir.Var]expr{}}
	uses := s.Uses()
	firstCall := len(uses)
	for len(k.pending) > 0 && s.Op != ir.Closure {
		t := k.pending[len(k.pending)-1]
		i := slices.Index(uses, t.v)
		if i < 0 || calls && !k.inert(t) && (!t.expr.isCall || i > firstCall) || k.apart(t.stmt, s) {
			break
		}
		if t.expr.calls {
			calls, firstCall = true, i
		}
		o.folded[t.v], k.pending = t.expr, k.pending[:len(k.pending)-1]
	}
	return o, calls
}

// inert reports whether a temporary is the same whenever it is evaluated.
func (k *block) inert(t temporary) bool {
	return t.stmt.Implicit && !t.expr.calls && !strings.ContainsAny(t.expr.text, ".[*(/%<>")
}

// apart reports whether folding def into use would move a panic to another line of the script.
func (k *block) apart(def, use *ir.Stmt) bool {
	line := func(s *ir.Stmt) string {
		mark := k.Mark(cmp.Or(s.Blame, s.Pos))
		return mark[:max(strings.LastIndexByte(mark, ':'), 0)]
	}
	return line(def) != line(use)
}

// foldable reports whether v is a temporary with one use, and so may not need a name.
func (k *block) foldable(v *ir.Var, defs int) bool {
	return v.Name == "" && k.local(v) && len(k.graph.Uses[v]) == 1 && len(k.graph.Defs[v]) == defs
}

// predeclare declares the registers that are first needed at s. If s can declare its own results, it leaves those to it.
func (k *block) predeclare(s *ir.Stmt) (declares bool) {
	vars := k.declare[s]
	declares = len(s.Dst) > 0 && !slices.ContainsFunc(s.Dst, func(v *ir.Var) bool {
		outlives := s.Op == ir.Range && slices.ContainsFunc(k.graph.Uses[v], func(use *ir.Stmt) bool { return !k.graph.Inside(use, s) })
		return !k.unused(v) && (!slices.Contains(vars, v) || outlives || slices.Contains(s.Uses(), v))
	})
	for _, v := range vars {
		if (!declares || !slices.Contains(s.Dst, v)) && k.local(v) {
			k.lines.WriteString("var " + k.Declare(v) + " " + k.Type(v.Typ) + "\n")
		}
	}
	return declares
}

// left returns the left side of s with its operator, or "" if no result is used.
func (k *block) left(s *ir.Stmt, declares bool) string {
	var names []string
	for _, v := range s.Dst {
		switch {
		case k.unused(v):
			names = append(names, "_")
		case declares:
			names = append(names, k.Declare(v))
		default:
			names = append(names, k.Value(v))
		}
	}
	switch {
	case !slices.ContainsFunc(names, func(name string) bool { return name != "_" }):
		return ""
	case declares:
		return strings.Join(names, ", ") + " := "
	}
	return strings.Join(names, ", ") + " = "
}

func (k *block) stmt(s *ir.Stmt) {
	if s.Op == ir.If && k.logical(s) {
		return
	}
	if s.Op == ir.New && !ir.IsZero(s.Args[0]) && !k.literalOnTop(s.Args[0]) {
		k.newVariable(s)
		return
	}
	if s.Op == ir.Return && !k.own {
		if before, _ := k.Leave(s); before != "" { // The results may be in memory that leaving gives up.
			k.flush()
		}
	}
	if k.convertInPlace(s) {
		return
	}
	o, calls := k.fold(s)
	if slices.ContainsFunc(k.pending, func(t temporary) bool { return slices.Contains(s.Uses(), t.v) }) {
		k.flush()
	}
	if len(s.Dst) == 1 && s.Op != ir.Range && k.foldable(s.Dst[0], 1) && slices.Equal(k.declare[s], s.Dst) && !isConstantNumber(s) && !fillsBuffer(s) {
		e := o.expr(s)
		e.isCall = s.Op == ir.Call || s.IsBuiltin("append", "copy", ir.Receive, ir.TryReceive) || s.Op == ir.Row && !simplify.Quiet(s) && s.Callee != nil
		e.calls = calls || e.isCall
		k.pending = append(k.pending, temporary{s.Dst[0], s, e})
		return
	}
	k.flush()
	declares := k.predeclare(s)
	switch s.Op {
	case ir.If:
		k.conditional(s, o.typed(s.Args[0]))
	case ir.Block:
		k.labelled(s)
	case ir.Loop:
		k.loop(s)
	case ir.Range:
		k.ranges(s, o, declares)
	case ir.Break, ir.Return, ir.Goto:
		k.jump(s, o)
	case ir.Store:
		k.assign(s, o.place(s.Place).text, o.value(s.Args[0]))
	case ir.Update:
		if text := o.onMap(s); text != "" {
			k.line(s, text)
		} else {
			k.assign(s, o.index(s.Args[0], s.Args[1]).text, o.value(s.Args[2]))
		}
	default:
		k.simple(s, o.expr(s), declares)
	}
}

// fillsBuffer reports whether s appends to the batch's buffer. It asks for that before its operands are evaluated, so
// one such statement inside another would be given the same bytes.
func fillsBuffer(s *ir.Stmt) bool { return s.IsRow(ir.RowFormat, ir.RowJoin, ir.RowConcat) }

// isConstantNumber reports whether s gives a register a number that Go would take for a constant, as T(0) becomes one
// when T is replaced by a type. Folded into its use, that would follow Go's rules for constants: exact arithmetic,
// no overflow, no negative zero, and a type that depends on the context.
func isConstantNumber(s *ir.Stmt) bool {
	if !ir.Is(s.Dst[0].Typ, types.IsNumeric) || s.Op == ir.Call || s.Op == ir.Row {
		return false
	}
	if s.IsBuiltin("len", "cap") {
		t := s.Args[0].Type()
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			t = pointer.Elem()
		}
		if _, ok := t.Underlying().(*types.Array); ok {
			return true
		}
	}
	return len(s.Uses()) == 0
}

// convertInPlace applies an implicit conversion to a waiting temporary, wherever on the stack that is.
func (k *block) convertInPlace(s *ir.Stmt) bool {
	i := slices.IndexFunc(k.pending, func(t temporary) bool { return s.Implicit && s.Args[0] == ir.Value(t.v) })
	if i < 0 || !k.foldable(s.Dst[0], 1) || !slices.Equal(k.declare[s], s.Dst) {
		return false
	}
	t := &k.pending[i]
	t.v, t.expr = s.Dst[0], k.exact(t.expr)
	t.expr.typ = t.v.Typ
	return true
}

func (k *block) literalOnTop(v ir.Value) bool {
	n := len(k.pending)
	return n > 0 && ir.Value(k.pending[n-1].v) == v && k.pending[n-1].stmt.Op == ir.Literal && k.pending[n-1].stmt == k.graph.Def(v) &&
		!k.apart(k.pending[n-1].stmt, k.graph.Uses[k.pending[n-1].v][0])
}

func (k *block) newVariable(s *ir.Stmt) {
	o, _ := k.fold(s)
	k.flush()
	declares := k.predeclare(s)
	name := k.Fresh(s.Dst[0].Name)
	k.line(s, name+" := "+o.typed(s.Args[0]).text)
	if declares && k.graph.Def(s.Dst[0]) == s && !k.unused(s.Dst[0]) {
		k.names[s.Dst[0]] = "&" + name
		if k.onlyAssigned(s.Dst[0]) {
			k.lines.WriteString("_ = " + name + "\n")
		}
	} else {
		k.simple(s, unary("&", primary(name)), declares)
	}
}

// onlyAssigned reports whether nothing reads the variable that cell points to, which Go does not allow.
func (k *block) onlyAssigned(cell *ir.Var) bool {
	return !slices.ContainsFunc(k.graph.Uses[cell], func(s *ir.Stmt) bool {
		return s.Op != ir.Closure && (s.Op != ir.Store || s.Place.Root != ir.Value(cell) || len(s.Place.Path) > 0)
	})
}

func (k *block) simple(s *ir.Stmt, e expr, declares bool) {
	if declares && s.Op == ir.Copy && ir.IsZero(s.Args[0]) && !k.unused(s.Dst[0]) {
		k.lines.WriteString("var " + k.Declare(s.Dst[0]) + " " + k.Type(s.Dst[0].Typ) + "\n")
		return
	}
	switch left := k.left(s, declares); {
	case s.Mode == ir.Deferred:
		k.line(s, "defer "+e.text)
		return
	case left == "" && (s.Op == ir.Call && !vetWantsResult(s) || len(s.Dst) == 0 || s.IsBuiltin("copy")):
		k.line(s, e.text)
	case left == "":
		text := strings.Repeat("_, ", len(s.Dst)-1) + "_ = " + k.exact(e).text
		if e.calls || !slices.Contains([]ir.Op{ir.Load, ir.Addr, ir.Slice, ir.Assert, ir.Binary, ir.Convert, ir.Lookup}, s.Op) && !s.IsRow(ir.RowCell) && !s.IsRow(ir.RowField) {
			k.line(s, text)
		} else {
			k.lines.WriteString(k.marked(s, text) + " // only for its panic\n")
		}
	case declares:
		k.line(s, left+k.exact(e).text)
	case len(s.Dst) == 1:
		k.assign(s, strings.TrimSuffix(left, " = "), e)
	default:
		k.line(s, left+e.text)
	}
	if s.Exits && k.hasResults && !s.IsBuiltin("panic") {
		k.lines.WriteString(k.Universe("panic") + "(\"unreachable\")\n")
	}
}

func vetWantsResult(s *ir.Stmt) bool { return len(s.Dst) == 1 && !ir.Is(s.Dst[0].Typ, types.IsInteger) }

// assign writes `left = e`, as `left op= y` where e is `left op y`.
func (k *block) assign(s *ir.Stmt, left string, e expr) {
	var def *ir.Stmt
	if s.Op == ir.Copy || s.Op == ir.Store || s.Op == ir.Update {
		def = k.graph.Def(s.Args[len(s.Args)-1])
	}
	if def != nil && def.Op == ir.Binary && e.left == left && !e.calls && def.Tok.Precedence() > token.EQL.Precedence() {
		if y, ok := strings.CutPrefix(e.text, left+" "+def.Tok.String()+" "); ok {
			if y == "1" && (def.Tok == token.ADD || def.Tok == token.SUB) {
				k.line(s, left+strings.Repeat(def.Tok.String(), 2))
			} else {
				k.line(s, left+" "+def.Tok.String()+"= "+y)
			}
			return
		}
	}
	if left == e.text && !e.calls && s.Op != ir.Update { // Assigning a map's entry to itself adds the key.
		left = "_"
	}
	k.line(s, left+" = "+e.text)
}

// logical folds the If that && or || was lowered to, if its branch is still one expression.
func (k *block) logical(s *ir.Stmt) bool {
	long, short := s.Body, s.Else
	if s.Tok == token.LOR {
		long, short = short, long
	}
	if s.Tok == token.ILLEGAL || len(short) != 1 || len(long) == 0 || short[0].Op != ir.Copy {
		return false
	}
	v, last := short[0].Dst[0], long[len(long)-1]
	if b, ok := ir.BoolOf(short[0].Args[0]); !ok || b != (s.Tok == token.LOR) || last.Op != ir.Copy || last.Dst[0] != v ||
		!slices.Equal(k.declare[s], []*ir.Var{v}) || len(k.graph.Defs[v]) != 2 || ir.Any(long, func(t *ir.Stmt) bool { return t.Op == ir.Closure }) {
		return false
	}
	y, ok := k.single(long[:len(long)-1], last)
	if !ok {
		return false
	}
	o, _ := k.fold(s)
	if slices.ContainsFunc(k.pending, func(t temporary) bool { return ir.Value(t.v) == s.Args[0] }) {
		k.flush()
	}
	prec := s.Tok.Precedence()
	e := expr{text: o.value(s.Args[0]).at(prec) + " " + s.Tok.String() + " " + y.at(prec+1), prec: prec, calls: true, isCall: true}
	if !types.Identical(v.Typ, types.Typ[types.Bool]) {
		e.typ = v.Typ
	}
	if k.pending = append(k.pending, temporary{v, s, e}); !k.foldable(v, 2) {
		k.flush()
	}
	return true
}

// single returns the first operand of last as one expression, if all of list folds into it. Otherwise it leaves no trace.
func (k *block) single(list []*ir.Stmt, last *ir.Stmt) (expr, bool) {
	if slices.ContainsFunc(list, func(s *ir.Stmt) bool { return s.IsLoop() || s.Op == ir.Block }) {
		return expr{}, false
	}
	if ir.Any(append(slices.Clone(list), last), func(s *ir.Stmt) bool {
		return slices.ContainsFunc(k.pending, func(t temporary) bool { return slices.Contains(s.Uses(), t.v) })
	}) {
		return expr{}, false
	}
	w := *k.Writer
	w.used, w.names, w.labels = maps.Clone(w.used), maps.Clone(w.names), maps.Clone(w.labels)
	trial := *k.body
	trial.Writer = &w
	inner := trial.list(list)
	o, _ := inner.fold(last)
	return o.value(last.Args[0]), inner.lines.Len() == 0 && len(inner.pending) == 0
}
