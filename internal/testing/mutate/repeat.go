package mutate

import (
	"go/ast"
	"slices"

	"github.com/makeparallel/makeparallel/internal/testing/source"
)

var repetition = mutation{"run twice", 1, repeat}

// repeat runs the loop twice: alone, with the statements around it, or by way of a caller. It
// then meets its own leavings: state that is not as declared, and an input that is partly read.
func repeat(m *mutator) []source.Edit {
	var statements span
	switch m.form("statements: s", "statements: s", "call: c", "call: c", "script:") {
	case "s":
		list := listIn(m.path[0])
		at := slices.Index(list, m.whole)
		from, to := m.IntN(at+1), at+1
		for to < len(list) && m.declaresForLater(span(list[from:to]).block()) {
			to++
		}
		statements = list[from:to]
	case "c":
		f := m.function()
		if f == nil {
			return nil
		}
		calls := slices.DeleteFunc(find[*ast.ExprStmt](m.file.Syntax), func(s *ast.ExprStmt) bool { return m.uses(s, m.info.Defs[f.Name]) == nil })
		if len(calls) == 0 {
			return nil
		}
		statements = span{oneOf(m, calls)}
	default:
		return m.wrapMain("func main() {\n«script#()\nscript#()¦for range 2 {\nscript#()\n}»\n}")
	}
	block := statements.block()
	if !holds(block, m.loop.Pos()) && m.chance(50) {
		return []source.Edit{insert(block.End(), "\n"+m.textOf(block))}
	}
	return []source.Edit{insert(block.Pos(), "for range 2 {\n"), insert(block.End(), "\n}")}
}
