package codegen

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/codegen/goprint"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// verbatim is the Row statement whose text is in site.texts.
const verbatim = "verbatim"

// A site is one function's worth of a stage's code: one of its methods, or what is put in the script's loop.
type site struct {
	*stageWriter
	*goprint.Writer
	inPlace bool
	self    string // the stage
	labels  map[string]bool
	texts   map[*ir.Stmt]string

	// In prepare, and in the functions that it calls in their polling form.
	rows, out, depth string
	handles          []string // each piece's part of the batch
	needs            map[*ir.Var]string
	// In a reduction's commit.
	piece   *stage.Piece
	partial string
}

// method returns a site for one of the stage's methods.
func (w *stageWriter) method() *site {
	s := &site{stageWriter: w, labels: map[string]bool{}, texts: map[*ir.Stmt]string{}, needs: map[*ir.Var]string{}}
	s.Writer = goprint.New(s)
	s.RangeOverInt, s.self = version.Compare(w.pkg.GoVersion, "go1.22") >= 0, s.Fresh("s")
	return s
}

// place returns a site for the script's loop.
func (w *stageWriter) place(self string) *site {
	s := w.method()
	s.inPlace, s.self, s.RangeOverInt = true, self, !w.SharesLoopVariables(w.Iteration.Pos)
	return s
}

// line returns a statement that is written as the given text.
func (s *site) line(format string, words ...string) *ir.Stmt {
	args := make([]any, len(words))
	for i, word := range words {
		args[i] = word
	}
	stmt := &ir.Stmt{Op: ir.Row, Name: verbatim}
	s.texts[stmt] = fmt.Sprintf(format, args...)
	return stmt
}

// each returns the source of a loop with the given header, that runs the lines and then block.
func (s *site) each(header string, block *ir.Stmt, lines ...*ir.Stmt) string {
	return s.Stmts([]*ir.Stmt{{Op: ir.Loop, Name: header, Body: append(lines, block)}})
}

func (s *site) Field(field *types.Var) string { return s.fieldName(field) }

func (s *site) Taken(name string) bool {
	return s.imported[name] || s.pkg.Types.Scope().Lookup(name) != nil || s.reserved[name] || s.inPlace && s.scriptNames[name]
}

func (s *site) Label(base string) string {
	if s.inPlace {
		return s.local(s.loop, base)
	}
	return unique(base, s.labels, nil)
}

func (s *site) Mark(pos token.Pos) string {
	if !s.inPlace || !pos.IsValid() {
		return ""
	}
	return s.Script.Directive(pos)
}

func (s *site) Outer(v *ir.Var) (string, bool) {
	in := s.Iteration.Inputs[v]
	switch {
	case in != nil && s.inPlace:
		return s.input(v), true
	case in != nil || s.shared[v]:
		return s.self + "." + s.field(v), true
	}
	return "", false
}

func (s *site) Callee(ref *ir.FuncRef) (string, []string) {
	if name, ok := library.Faster(ref); ok {
		return s.qualified(name), nil
	}
	if i := slices.Index(s.Polled, s.Program.Func(ref)); i >= 0 && s.out != "" {
		return s.self + "." + s.polledNames[i], []string{s.out, s.depth}
	}
	return "", nil
}

func (s *site) Leave(stmt *ir.Stmt) (before, jump string) {
	if !s.inPlace {
		return "", ""
	}
	before = s.self + ".run.Leave()\n"
	if stmt.Op != ir.Break {
		return before, ""
	}
	if branch, ok := stmt.Node.(*ast.BranchStmt); ok && branch.Label != nil {
		return before, branch.Tok.String() + " " + branch.Label.Name
	}
	return before, "break " + s.loopLabel()
}

func (s *site) Special(stmt *ir.Stmt, args []string) string {
	switch stmt.Name {
	case verbatim:
		return s.texts[stmt]
	case ir.Clone:
		return s.clone(stmt.Dst[0].Typ, args[0])
	case iteration.Text:
		return s.rows + ".Text()"
	case iteration.Bytes:
		if s.Iteration.OwnsBytes {
			return s.qualified(library.Clip) + "(" + s.qualified(library.CloneBytes) + "(" + s.rows + ".Bytes()))" // ReadBytes leaves no spare room.
		}
		return s.rows + ".Bytes()"
	case iteration.Record:
		return s.rows + ".Record()"
	case iteration.Decode:
		return s.rows + ".Decode(" + args[0] + ")"
	case iteration.Ordinal:
		return s.rows + ".Index()"
	case iteration.Value:
		return s.rows + ".Value()"
	case iteration.Format:
		format := s.Object(stmt.Callee.(*ir.FuncRef).Object)
		if s.out == "" {
			return format + "(" + strings.Join(append([]string{s.Universe("nil")}, args...), ", ") + ")"
		}
		return s.out + ".Keep(" + format + "(" + strings.Join(append([]string{s.out + ".Buffer()"}, args...), ", ") + "))"
	case stage.Field:
		return s.rows + ".Field(" + s.asInt(stmt.Args[0], args[0]) + ")"
	case stage.Count:
		return append(args, s.rows)[0] + ".Len()"
	case stage.Cell:
		return args[0] + ".At(" + s.asInt(stmt.Args[1], args[1]) + ")"
	case stage.Split:
		if len(args) == 2 {
			return args[0] + ".Fields(" + args[1] + ")"
		}
		return fmt.Sprintf("%s.Split(%s, %s, %s)", args[0], args[1], args[2], s.needs[stmt.Args[0].(*ir.Var)])
	case stage.View:
		return s.runtime("text", "View") + "(" + args[0] + ")"
	case stage.Add:
		if p := s.Pieces[stmt.Keys[0]]; p.Kind == stage.Keyed {
			args = []string{s.hash(p.Key.Type(), "0", args[0]), args[0]}
		}
		return s.handles[stmt.Keys[0]] + ".Add(" + strings.Join(append([]string{s.rows + ".Row()"}, args...), ", ") + ")"
	case stage.Push:
		return fmt.Sprintf("%s(%s, &%s.%s, %s)", s.runtime("stage", "Push"), s.out, s.self, s.arenaNames[stmt.Keys[0]], args[0])
	case stage.Fold:
		return s.fold(s.piece.Reductions[stmt.Keys[0]], strings.Join(args, ", "))
	case stage.Poll:
		return s.out + ".Poll()"
	}
	return s.out + ".Decline()"
}

func (s *site) asInt(v ir.Value, text string) string {
	return s.as(types.Typ[types.Int], v.Type(), text)
}

// as converts text, which has the type from, to the type to.
func (s *site) as(to, from types.Type, text string) string {
	if types.Identical(to, from) {
		return text
	}
	return s.Type(to) + "(" + text + ")"
}

func (s *site) clone(t types.Type, text string) string {
	str := types.Typ[types.String]
	return s.as(t, str, s.qualified(library.CloneString)+"("+s.as(str, t, text)+")")
}

// hash returns the hash of key, chained to seed.
func (s *site) hash(t types.Type, seed, key string) string {
	if u, ok := t.Underlying().(*types.Struct); ok && ir.Holds(t, ir.IsString) {
		for f := range u.Fields() {
			seed = s.hash(f.Type(), seed, key+"."+s.Field(f))
		}
		return seed
	}
	name := "HashOf"
	if ir.IsString(t) {
		name, key = "HashString", s.as(types.Typ[types.String], t, key)
	} else if ir.Is(t, types.IsInteger) {
		name, key = "HashInt", s.as(types.Typ[types.Uint64], t, key)
	}
	return fmt.Sprintf("%s(%s, %s)", s.runtime("stage", name), seed, key)
}

// keyCloner returns a function that copies a key's strings, or nil if it has none.
func (s *site) keyCloner(t types.Type) string {
	if !ir.Holds(t, ir.IsString) {
		return s.Universe("nil")
	}
	if types.Identical(t, types.Typ[types.String]) {
		return s.qualified(library.CloneString)
	}
	var clones func(t types.Type, part string) string
	clones = func(t types.Type, part string) string {
		text := ""
		switch u := t.Underlying().(type) {
		case *types.Struct:
			for f := range u.Fields() {
				text += clones(f.Type(), part+"."+f.Name())
			}
		case *types.Array:
			if i := s.Fresh("i"); ir.Holds(t, ir.IsString) {
				text = fmt.Sprintf("for %s := range %s {\n%s}\n", i, part, clones(u.Elem(), part+"["+i+"]"))
			}
		default:
			if ir.IsString(t) {
				text = part + " = " + s.clone(t, part) + "\n"
			}
		}
		return text
	}
	key := s.Fresh("key")
	return fmt.Sprintf("func(%s %s) %[2]s {\n%sreturn %[1]s\n}", key, s.Type(t), clones(t, key))
}
