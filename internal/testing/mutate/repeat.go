package mutate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/internal/testing/source"
)

var repetition = mutation{"run twice", 1, repeat}

// repeat runs the loop twice: alone, with the statements around it, or by way of a caller. It
// then meets its own leavings: state that is not as declared, and an input that is partly read.
func repeat(m *mutator) []source.Edit {
	var statements span
	switch m.form("statements: s", "statements: s", "call: c", "call: c", "script:") {
	case "s":
		list := script.Statements(m.path[0])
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

// readInStretches makes a reader stop part-way through an input that outlives it, so that a second run starts there.
func readInStretches(m *mutator) []source.Edit {
	if m.function() == nil {
		return nil
	}
	reader := oneOf(m, slices.DeleteFunc(find[*ast.CallExpr](m.function()), func(call *ast.CallExpr) bool {
		name := types.ExprString(call.Fun)
		return !slices.Contains([]string{"bufio.NewScanner", "bufio.NewReader", "csv.NewReader", "json.NewDecoder"}, name) ||
			find[*ast.CallExpr](call.Args[0]) != nil || call.Pos() > m.body.Pos()
	}))
	if reader == nil {
		return nil
	}
	var edits []source.Edit
	if strings.HasSuffix(types.ExprString(reader.Fun), "Scanner") && m.chance(40) {
		m.parts = append(m.parts, "up to a long line")
		edits = []source.Edit{
			m.declare(m.expand("func narrow#(in *bufio.Scanner) *bufio.Scanner {\nin.Buffer(make([]byte, 8), «20¦24¦90»)\nreturn in\n}")),
			insert(reader.Pos(), m.expand("narrow#(")), insert(reader.End(), ")"),
		}
	} else {
		edits = planted("", 0, func(p *plant) { p.body += p.sometimes("break") + p.observe("n#", "int") }).edit(m)
	}
	m.follow(60, hiddenInput)
	m.follow(100, repetition)
	return edits
}

var furtherPass = mutation{"go over the rows again", 1, passAgain}

// passAgain adds a loop over the strings of the rows, and makes that the focus. Most loops read, and an
// effect that a reader might see leaves those serial, so a loop over a slice is tried in more contexts.
func passAgain(m *mutator) []source.Edit {
	edits := planted("", 0, func(p *plant) {
		// A match is costly enough for the loop to be worth a stage, whatever is planted in its commit.
		p.top += "var word# = regexp.MustCompile(`\\w+`)"
		p.after += p.pass("words# := 0", "words# += len(word#.FindStringSubmatch(text#))\n"+focusMark) + "fmt.Println(words#)\n"
	}).edit(m)
	if edits == nil {
		return nil
	}
	at := m.file.Syntax.FileStart + token.Pos(strings.Index(m.text, focusMark))
	return append(edits, source.Edit{Pos: at, End: at + token.Pos(len(focusMark))})
}
