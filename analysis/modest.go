package analysis

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// modestConstant is the largest constant that is taken for a size, and not for a way of saying "for ever".
const modestConstant = 1 << 24

// Modest returns Bounded if no row can make a number enormous, and otherwise Finite. A number is modest if it is
//
//   - a small constant, a length, an index, or of a small type;
//   - the same for every row, and so as large for the rows that the script does reach; or
//   - made from such numbers by steps that cannot compound.
//
// Any other value is modest if it is the same for every row, and then so are the numbers in its fields.
func (c Code) Modest(v ir.Value) Bound {
	m := modesty{Code: c, open: map[*ir.Var]int{}, done: map[*ir.Var]Bound{}}
	return m.of(v)
}

type modesty struct {
	Code
	open    map[*ir.Var]int // the registers being visited, and the number of scalings above each
	done    map[*ir.Var]Bound
	scaling int
}

var immodest = Bound{Ending: Finite}

func (m *modesty) of(value ir.Value) Bound {
	v, isVar := value.(*ir.Var)
	if n, isInt := ir.IntOf(value); !isVar && (isInt && max(n, -n) <= modestConstant || !ir.Is(value.Type(), types.IsInteger)) {
		return bounded
	} else if !isVar {
		return immodest
	}
	if v.Global || m.Fixed != nil && m.Fixed(v) || isSmall(v.Typ) {
		return bounded
	}
	// A sum that goes round a loop grows with the turns, which are bounded or polled. A product would compound.
	if scaling, open := m.open[v]; open && scaling == m.scaling {
		return bounded
	} else if open {
		return immodest
	}
	if b, done := m.done[v]; done {
		return b
	}
	m.open[v] = m.scaling
	b := m.initial(v)
	for _, def := range m.Flow.Defs[v] {
		b = b.and(m.defined(def, v))
	}
	delete(m.open, v)
	m.done[v] = b
	return b
}

func isSmall(t types.Type) bool {
	basic, _ := t.Underlying().(*types.Basic)
	return basic != nil && slices.Contains([]types.BasicKind{types.Int8, types.Uint8, types.Int16, types.Uint16, types.Bool}, basic.Kind())
}

// initial judges the value that v has before any statement sets it.
func (m *modesty) initial(v *ir.Var) Bound {
	fn := m.Frame.Func
	switch i := slices.Index(fn.Params, v); {
	case i >= 0 && i < library.MaxArgs:
		return Bound{Ending: Bounded, Needs: library.Arg(i)}
	case slices.Contains(fn.Free, v):
		return m.captured(slices.Index(fn.Free, v))
	case i >= 0 || len(m.Flow.Defs[v]) == 0:
		return immodest
	}
	return bounded
}

// captured judges what a function literal has captured. In a loop's iteration, one that is older than the turn has the
// same for every row.
func (m *modesty) captured(i int) Bound {
	points := m.Frame.Analysis
	for _, closure := range m.Frame.Closures() {
		if points.Attached() && !points.Allocates(closure) {
			continue
		}
		made := closure.Site
		maker := m.codeOf(made.Frame)
		if _, isTurn := m.roots[made.Frame]; made.Frame == points.Root && !isTurn || made.Frame.Recursive || !maker.Modest(made.Stmt.Args[i]).Sure() {
			return immodest
		}
	}
	return bounded
}

func (m *modesty) all(values ...ir.Value) Bound {
	b := bounded
	for _, v := range values {
		b = b.and(m.of(v))
	}
	return b
}

// scaled is all, for operands of a step that would compound if it went round a loop.
func (m *modesty) scaled(values ...ir.Value) Bound {
	m.scaling++
	defer func() { m.scaling-- }()
	return m.all(values...)
}

func (m *modesty) defined(s *ir.Stmt, v *ir.Var) Bound {
	switch s.Op {
	case ir.Copy, ir.Unary, ir.Assert:
		return m.of(s.Args[0])
	case ir.Convert:
		if ir.IsFloat(s.Args[0].Type()) && (m.Fixed == nil || !m.isFixed(s.Args[0])) {
			return immodest
		}
		return m.of(s.Args[0])
	case ir.Binary:
		return m.operation(s)
	case ir.Load:
		if s.Place.Kind != ir.Elem && s.Place.ByFields() {
			return m.of(s.Place.Root)
		}
	case ir.Range:
		if t := s.Args[0].Type(); ir.Is(t, types.IsInteger) {
			return m.of(s.Args[0])
		} else if v == s.Dst[0] && (ir.IsSlice(t) || ir.IsString(t)) {
			return bounded
		}
	case ir.Row:
		if s.IsRow(ir.RowOrdinal, ir.RowCount) {
			return bounded
		}
	case ir.Builtin:
		return m.builtin(s)
	case ir.Call:
		return m.result(s, v)
	}
	return immodest
}

func (m *modesty) isFixed(value ir.Value) bool {
	v, ok := value.(*ir.Var)
	return !ok || m.Fixed(v)
}

func (m *modesty) operation(s *ir.Stmt) Bound {
	x, y := s.Args[0], s.Args[1]
	if !ir.Is(s.Dst[0].Typ, types.IsInteger) {
		return immodest
	}
	factor, constant := ir.IntOf(y)
	switch s.Tok {
	case token.ADD, token.SUB, token.OR, token.XOR:
		if ir.Same(x, y) {
			return m.scaled(x)
		}
		return m.all(x, y)
	case token.QUO, token.SHR, token.AND_NOT:
		return m.of(x)
	case token.REM:
		return m.of(y)
	case token.AND:
		if constant && factor >= 0 {
			return m.of(y)
		}
	case token.MUL: // The product of two lengths is the size of a table that compares them.
		b := m.scaled(x, y)
		b.Steep = b.Steep || m.of(x).Needs != 0 && m.of(y).Needs != 0
		return b
	case token.SHL:
		if constant && factor <= 8 {
			return m.scaled(x)
		}
	}
	return immodest
}

func (m *modesty) builtin(s *ir.Stmt) Bound {
	switch s.Name {
	case "len", "cap", "copy":
		return bounded
	case "max":
		return m.all(s.Args...)
	case "min": // One that is far below zero makes a loop end at once, or make panic.
		for _, arg := range s.Args {
			if b := m.of(arg); b.Sure() {
				return b
			}
		}
		return m.all(s.Args...)
	}
	return immodest
}

// result judges what a call returns, by its description or by its callee's return statements.
func (m *modesty) result(s *ir.Stmt, v *ir.Var) Bound {
	site := m.site(s)
	if !ir.Is(v.Typ, types.IsInteger) || len(site.Library())+len(site.Callees()) != 1 || site.CallsParam() {
		return immodest
	}
	if specs := site.Library(); len(specs) > 0 {
		if !specs[0].Is(library.Modest) {
			return immodest
		}
		return m.scaled(slices.DeleteFunc(slices.Clone(s.Args), func(arg ir.Value) bool { return !isCount(arg.Type()) })...)
	}
	callee := site.Callees()[0]
	if callee.Recursive {
		return immodest
	}
	inner := m.ModestResult(callee, slices.Index(s.Dst, v))
	if len(s.Args) != len(callee.Func.Params) && inner.Needs != 0 {
		return immodest
	}
	b := Bound{Ending: inner.Ending}
	for i, arg := range s.Args {
		if i < library.MaxArgs && inner.Needs.Has(i) {
			b = b.and(m.scaled(arg))
		}
	}
	return b
}

// isCount reports whether t is an integer type other than that of a character.
func isCount(t types.Type) bool {
	return ir.Is(t, types.IsInteger) && t.Underlying() != types.Typ[types.Int32] && t.Underlying() != types.Universe.Lookup("rune").Type()
}

// ModestResult is Modest for a result of the frame's function.
func (f *Facts) ModestResult(frame *pointsto.Frame, i int) Bound {
	key := resultKey{frame, i}
	if b, known := f.results[key]; known {
		return b
	}
	b := bounded
	for s := range ir.All(frame.Func.Body) {
		if s.Op == ir.Return {
			b = b.and(f.In(frame).Modest(s.Args[i]))
		}
	}
	f.results[key] = b
	return b
}

type resultKey struct {
	frame *pointsto.Frame
	index int
}
