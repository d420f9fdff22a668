package partition

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// borrowDecodes lets prepare decode JSON into a new variable without allocating: the variable stays on the stack, and its
// strings are views of the text. ownViews takes the views back if the script keeps the variable or a copy of it. Any other target
// may have methods for decoding. Since they are prepared, they can change nothing but that target, and may run twice.
//
//	e = new Event; data = []byte(line); err = json.Unmarshal(data, e)        e = new Event; err = row unmarshal line, e
func (e *expander) borrowDecodes() {
	for _, s := range e.Graph.Stmts {
		if e.committed(s) || !s.IsRow(ir.RowDecode) && !library.Unmarshals(s) || s.Decode != 0 {
			continue
		}
		target := analysis.NewTarget(e.Graph, s)
		if s.Op == ir.Call {
			text := e.steadyText(s)
			if text == nil {
				continue
			}
			s.Op, s.RowOp, s.Args[0] = ir.Row, ir.RowUnmarshal, text
		}
		if target == nil {
			s.Decode = ir.DecodeMethods
		} else if s.Args[len(s.Args)-1], s.Decode = target, ir.DecodeNew; ir.Holds(ir.ElemOf(target.Typ), ir.IsString) {
			s.Decode |= ir.DecodeViews
		}
	}
	e.regraph()
}

// steadyText returns the text that s decodes in a form that cannot change while the row lasts, or nil.
func (e *expander) steadyText(s *ir.Stmt) ir.Value {
	data := s.Args[0]
	def := e.Graph.Def(data)
	if def == nil || def.Op != ir.Convert || !ir.IsString(def.Args[0].Type()) {
		if e.isRowBytes(data) {
			return data
		}
		return nil
	}
	text, _ := def.Args[0].(*ir.Var)
	if text == nil || len(e.Graph.Uses[def.Dst[0]]) > 1 || slices.ContainsFunc(e.Graph.Defs[text], func(again *ir.Stmt) bool {
		return e.Graph.Reaches(def, again, def) && e.Graph.Reaches(again, s, def)
	}) {
		return nil
	}
	return text
}

// lendsTo returns the target of s, if s leaves views in it.
func lendsTo(s *ir.Stmt) *ir.Var {
	if s.Decode&ir.DecodeViews == 0 {
		return nil
	}
	return s.Args[len(s.Args)-1].(*ir.Var)
}
