package mutate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/testing/source"
)

// A plant is code to add around the focus. Its parts are templates that share their new names.
// In its body, text# is a string of the row, and n# a number below 1000 that follows from that.
type plant struct {
	*mutator
	at token.Pos // of the body

	top, bottom string // declarations, before and after the script's own
	before      string // statements before the loop
	head        string // at the start of each turn, before it takes its row
	body        string
	after       string // after the loop
	atExit      string // at the end of main
}

var plants = []mutation{
	planted("plant an effect", 30, (*plant).effect),
	planted("plant costly work", 22, (*plant).costlyWork),
	planted("plant a library's variable", 7, (*plant).libraryVariable),
	planted("plant a goroutine", 4, (*plant).goroutine),
	planted("plant a logger", 6, (*plant).logger),
	planted("plant an exit", 6, (*plant).exit),
	{"read in stretches", 12, readInStretches},
	planted("keep the row", 7, (*plant).keepRow),
	planted("carry a value", 6, (*plant).carry),
	planted("link keys", 4, (*plant).linkKeys),
	planted("regroup the rows", 3, (*plant).regroup),
	planted("sort the rows", 6, (*plant).sortRows),
	planted("join the rows", 5, (*plant).joinRows),
	planted("describe a variable", 3, (*plant).describe),
	planted("plant generic arithmetic", 4, (*plant).genericArithmetic),
	planted("read a late variable", 2, (*plant).lateVariable),
}

func planted(name string, weight int, write func(*plant)) mutation {
	return mutation{name, weight, func(m *mutator) []source.Edit {
		// The earlier of two places, since more rows get there.
		p := &plant{mutator: m, at: min(m.placeInBody(), m.placeInBody())}
		row := oneOf(m, p.rowStrings())
		if row == "" {
			return nil
		}
		write(p)
		body := "text# := $ROW\nn# := int(crc32.ChecksumIEEE([]byte(text#)) % 1000)\n" + p.body
		edits := []source.Edit{m.declare(m.expand(p.top)), insert(m.whole.Pos(), m.expand(p.before))}
		if p.atExit != "" {
			edits = slices.Insert(edits, 1, insert(m.main().Body.Lbrace+1, m.expand("\ndefer func() {\n"+p.atExit+"}()\n")))
		}
		if p.head != "" {
			edits = append(edits, m.beforeRow(m.expand(p.head))...)
		}
		return append(edits, insert(p.at, "\n"+m.expand(body, "$ROW", row)+"\n"),
			insert(m.whole.End(), "\n"+m.expand(p.after)), insert(m.file.Syntax.FileEnd, "\n"+m.expand(p.bottom)+"\n"))
	}}
}

// visible returns the local variables that the loop declares or uses, and that can be named at the plant's body.
func (p *plant) visible() []*types.Var {
	var vars []*types.Var
	scope := p.program.Main.Types.Scope().Innermost(p.at)
	for _, id := range find[*ast.Ident](p.loop) {
		if v, ok := p.info.ObjectOf(id).(*types.Var); ok && p.isLocal(v) && !slices.Contains(vars, v) {
			if _, seen := scope.LookupParent(v.Name(), p.at); seen == v {
				vars = append(vars, v)
			}
		}
	}
	return vars
}

// rowStrings returns expressions for strings that probably vary with the row. It prefers those that are parts of it.
func (p *plant) rowStrings() []string {
	var parts, others []string
	var add func(name string, t types.Type, depth int)
	add = func(name string, t types.Type, depth int) {
		switch spelt := p.typeName(t.Underlying()); {
		case spelt == "string", spelt == "[]byte":
			parts = append(parts, "string("+name+")")
		case spelt == "[]string":
			others = append(others, `strings.Join(`+name+`, " ")`)
		case spelt == "[]float64", is[*types.Basic](t) && spelt != "bool":
			others = append(others, "fmt.Sprint("+name+")")
		case is[*types.Struct](t) && depth == 0:
			for field := range t.Underlying().(*types.Struct).Fields() {
				if field.Pkg() == p.program.Main.Types && field.Name() != "_" {
					add(name+"."+field.Name(), field.Type(), 1)
				}
			}
		}
	}
	loop, _ := p.loop.(*ast.ForStmt)
	for _, v := range p.visible() {
		if p.typeName(v.Type()) == "*bufio.Scanner" && loop != nil && loop.Cond != nil && p.uses(loop.Cond, v) != nil {
			parts = append(parts, v.Name()+".Text()")
		} else if holds(p.loop, v.Pos()) {
			add(v.Name(), v.Type(), 0)
		}
	}
	if parts != nil {
		return parts
	}
	return others
}

// add takes a text in which a line such as "@top" says to which part the lines after it go. It starts in the body.
func (p *plant) add(text string) {
	parts := map[string]*string{"top": &p.top, "bottom": &p.bottom, "before": &p.before, "head": &p.head, "body": &p.body, "after": &p.after}
	part := &p.body
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), "@"); ok {
			part = parts[name]
		} else {
			*part += line + "\n"
		}
	}
}

// state declares a variable that outlives the row, in the package or before the loop. The statements in report show it.
func (p *plant) state(declaration, report string) {
	global := p.chance(35)
	if global {
		p.top += declaration + "\n\n"
	} else {
		p.before += declaration + "\n"
	}
	switch {
	case report == "":
	case global && p.chance(40):
		p.atExit += report + "\n"
	case p.chance(10):
		p.before += "defer func() {\n" + report + "\n}()\n"
	default:
		p.after += report + "\n"
	}
}

// observe returns a statement that makes a value of a numeric type count towards the script's output.
func (p *plant) observe(value, typ string) string {
	declaration, statement, _ := strings.Cut(strings.NewReplacer("$V", value, "$T", typ).Replace(p.form(
		"summed: var seen# $T ⇒ seen# += $V",
		"summed: var seen# $T ⇒ seen# += $V",
		"folded: var seen# $T ⇒ seen# = seen#/2 + $V",
		"keyed: var seen# = map[int]$T{} ⇒ seen#[n#%7] += $V",
		"listed: var seen# []$T ⇒ seen# = append(seen#, $V)",
		"printed:  ⇒ fmt.Println($V)",
	)), " ⇒ ")
	if declaration != "" {
		p.state(declaration, "fmt.Println(seen#)")
	}
	return statement + "\n"
}

// sometimes returns statements that run the given ones for a few rows, which the row or the state picks.
func (p *plant) sometimes(statements string) string {
	declaration, test, _ := strings.Cut(p.form(
		"on some rows:  ⇒ n#%«13¦53» == 5",
		"by a count: var turns# int ⇒ turns#++; turns#%«17¦150» == 16",
		"by a total: var spent# int ⇒ spent# += n#; spent#%«19¦61» == 7",
	), " ⇒ ")
	if declaration != "" {
		p.state(declaration, "")
	}
	return "if " + test + " {\n" + statements + "\n}\n"
}

// pass returns the statements of a further loop, after the focus, over the strings of its rows.
func (p *plant) pass(prelude, body string) string {
	p.before += "var texts# []string\n"
	p.body += "texts# = append(texts#, text#)\n"
	return prelude + "\nfor _, text# := range texts# {\n" + body + "\n}\n"
}
