// Package specialise takes a program whose stages have been written, and gives it with calls of libraries that are
// interpreters replaced by code for what they interpret: a layout, a pattern, a format, a type.
//
//	at, err := time.Parse("02/Jan/2006", s)        at, err := knownLayout.Parse("02/Jan/2006", s)
//	                                               var knownLayout timefmt.Layouts
//
// The library table says which calls have a specialiser, with special=NAME, and [specialisers] has one for each name.
// Calls are replaced one by one wherever they may run often: in prepare, in commits, and in the script's own loops.
//
// No analysis follows this pass, so all that was proved of the library's call must hold for what replaces it. That keeps
// every claim of the call's line in the table: above all, a result that is fresh there shares nothing with its operands,
// which may be views of a chunk. It may run on any goroutine, and on a rank that has run none of the script's
// initialisers, so a variable that a specialiser declares must be ready as its zero value.
package specialise

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/lower"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A specialiser replaces one call, and returns what it was specialised for, such as "its layout".
// It returns "", and has edited nothing, if it leaves the call alone.
type specialiser func(*call) string

var specialisers = map[library.Special]specialiser{
	library.ParseTime:      parseTime,
	library.FormatTime:     formatTime,
	library.Match:          match,
	library.CompilePattern: compilePattern,
	library.PrintText:      printText,
	library.ScanText:       scanText,
	library.FormatFloat:    formatFloat,

	library.UnmarshalJSON:   decodeJSON,
	library.UnmarshalJSONv2: decodeJSON,
	library.DecodeJSON:      decodeJSON,
	library.EncodeJSON:      encodeJSON,
	library.Trim:            trim,
}

// A pass holds what all calls of one program share.
type pass struct {
	*lower.Program
	editor *script.Editor
	// before is about the program as it was before its stages were written. Only positions join it to this one.
	before   *analysis.Facts
	declared map[declaration]string
}

// Rewrite specialises the calls in p, and lists those that the user wrote. The facts are about an earlier version of p.
func Rewrite(p *script.Program, before *analysis.Facts) (*script.Program, []plan.Specialised, error) {
	x := &pass{Program: lower.New(p), editor: p.Edit(), before: before, declared: map[declaration]string{}}
	var done []plan.Specialised
	copies, written := x.copyWholeFiles(), x.written()
	for _, at := range copies {
		if at.Filename != script.GeneratedName && !slices.ContainsFunc(done, func(s plan.Specialised) bool { return s.Pos.Filename == at.Filename && s.Pos.Line == at.Line }) {
			done = append(done, plan.Specialised{Pos: at, Func: "string", For: "the bytes of a whole file"})
		}
	}
	changed := len(copies) > 0
	for _, c := range x.candidates() {
		what := specialisers[library.Of(c.Stmt).Special](c)
		if what == "" {
			continue
		}
		changed = true
		at := callAt{p.Position(c.syntax.Pos()), c.callee.Name()}
		if fn := written[at]; fn != nil {
			if entry := (plan.Specialised{Pos: at.pos, Func: library.Spell(fn), For: what}); !slices.Contains(done, entry) {
				done = append(done, entry)
			}
		}
	}
	if !changed {
		return p, nil, nil
	}
	next, err := x.editor.Apply()
	return next, done, err
}

// candidates returns the calls that have a specialiser and may run often. One that holds another comes before it.
func (x *pass) candidates() []*call {
	repeated := map[token.Position]bool{}
	for fn := range x.before.Repeated() {
		if fn.Syntax != nil {
			repeated[x.before.Script.Position(fn.Syntax.Pos())] = true
		}
	}
	var calls []*call
	seen := map[*ast.CallExpr]bool{}
	for _, fn := range x.functions() {
		for s := range ir.All(fn.Body) {
			spec := library.Of(s)
			syntax, _ := s.Node.(*ast.CallExpr)
			if spec == nil || spec.Special == "" || syntax == nil || seen[syntax] || s.Mode != ir.Now {
				continue
			}
			pkg, file := x.Script.FileOf(syntax.Pos())
			c := &call{pass: x, Stmt: s, syntax: syntax, callee: s.Callee.(*ir.FuncRef).Object, pkg: pkg, flow: x.Graph(fn)}
			often := c.flow.Reaches(s, s, nil) || (spec.Special.PaysOnce() || c.printsMap()) && !c.endsProgram() ||
				(file.Added || fn.Syntax != nil && repeated[x.Script.Position(fn.Syntax.Pos())]) && !c.endsProgram()
			if pkg.Own && often && !x.markedSerial(syntax.Pos()) && c.isPlain() {
				seen[syntax], calls = true, append(calls, c)
			}
		}
	}
	slices.SortFunc(calls, func(a, b *call) int {
		if a.syntax.Pos() != b.syntax.Pos() {
			return x.compare(a.syntax.Pos(), b.syntax.Pos())
		}
		return int(b.syntax.End() - a.syntax.End())
	})
	return calls
}

// compare orders positions by package, file and offset, which unlike their values are the same in every run.
func (x *pass) compare(a, b token.Pos) int {
	key := func(pos token.Pos) []int {
		pkg, file := x.Script.FileOf(pos)
		return []int{slices.Index(x.Script.Packages, pkg), slices.Index(pkg.Files, file), int(pos - file.Syntax.FileStart)}
	}
	return slices.Compare(key(a), key(b))
}

// functions returns all that are not generic, with the literals in them and in the initialisers of variables.
func (x *pass) functions() []*ir.Func {
	literals := []*ir.Func{x.Entry()}
	for i := 0; i < len(literals); i++ {
		for s := range ir.All(literals[i].Body) {
			if s.Op == ir.Closure {
				literals = append(literals, s.Func)
			}
		}
	}
	return slices.AppendSeq(literals[1:], x.Declared())
}

func (x *pass) markedSerial(pos token.Pos) bool {
	return x.before.Directives.CoversPlace(directive.Serial, x.before.Script, x.Script.Fset.Position(pos))
}

// A callAt is a call by its place and its function's name, which stays the same if its receiver is substituted.
type callAt struct {
	pos    token.Position
	callee string
}

// written returns the calls that the user wrote. A stage's copies of them have no position, or only its line.
func (x *pass) written() map[callAt]*types.Func {
	calls := map[callAt]*types.Func{}
	for site := range x.before.Points.Sites() {
		if s := site.Stmt; library.Of(s) != nil && x.before.Editable(site) {
			fn := s.Callee.(*ir.FuncRef).Object
			calls[callAt{x.before.Script.Position(s.Pos), fn.Name()}] = fn
		}
	}
	return calls
}
