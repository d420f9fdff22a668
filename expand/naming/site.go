package naming

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/codegen/goprint"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A site stands in for the place at which package codegen writes. Its text is of no use, but it hears of every name.
type site struct {
	*needs
	w   *goprint.Writer
	pos token.Pos // of the code in the loop; a method has none
}

// anything is the text of what the runtime provides, and of the stage's own fields and methods.
const anything = "x"

func (n *needs) writer(pos token.Pos) *goprint.Writer {
	s := &site{needs: n, pos: pos}
	s.w = goprint.New(s)
	s.w.RangeOverInt = !n.Iteration.SharesLoopVariables(n.Iteration.Pos)
	return s.w
}

func (s *site) Object(object types.Object) string {
	s.need(object, s.pos)
	return object.Name()
}

// Outer takes each input that a method uses, and each result of open that anything else does, for a field.
func (s *site) Outer(v *ir.Var) (string, bool) {
	c := s.Iteration
	shared := s.shared[v]
	if shared || c.Inputs[v] != nil && !s.pos.IsValid() {
		s.writer(token.NoPos).Type(v.Typ)
	}
	declared := slices.Contains(s.Cells, v) || slices.ContainsFunc(s.Pieces, func(p *stage.Piece) bool { return v == p.Row || v == p.SlotVar })
	return anything, shared || declared || c.Inputs[v] != nil
}

func (s *site) Special(stmt *ir.Stmt, _ []string) string {
	if stmt.IsBuiltin(ir.Clone) && !types.Identical(stmt.Dst[0].Typ, types.Typ[types.String]) {
		s.w.Type(stmt.Dst[0].Typ)
		s.w.Universe("string")
	}
	return anything
}

func (s *site) Callee(call *ir.Stmt) (string, []string) {
	if s.Redirected[call] != nil {
		return anything, nil
	}
	return "", nil
}

// Mark keeps the lines of the code in the loop apart, which changes what is folded.
func (s *site) Mark(pos token.Pos) string {
	if !s.pos.IsValid() || !pos.IsValid() {
		return ""
	}
	return s.Iteration.Script.Directive(pos)
}

// Leave has a statement before each way out of the loop, which changes that too.
func (s *site) Leave(*ir.Stmt) (before, jump string) {
	if s.pos.IsValid() {
		before = anything
	}
	return before, anything
}

func (s *site) MapOperation(string, ir.Value) (function, method string) { return "", "" }
func (s *site) Element(ir.Value, string) string                         { return "" }
func (s *site) Label(base string) string                                { return base }
func (s *site) Taken(string) bool                                       { return false }
