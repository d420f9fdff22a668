package codegen

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/codegen/goprint"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A site is one function's worth of a stage's code: one of its methods, or what is put in the script's loop.
type site struct {
	*stageWriter
	*goprint.Writer
	inPlace bool
	self    string // the stage
	labels  map[string]bool
	texts   map[*ir.Stmt]string

	// In prepare, and in the guarded helpers that it calls.
	rows, out, depth string
	handles          []string // each piece's part of the batch
	cloner           string   // or "" for the library's
	needs            map[*ir.Var]string
	probeOf          map[*ir.Var]string // what makes the look-ups in a large map
	// In a reduction's commit.
	piece   *stage.Piece
	partial string
	// In a tail: the field that makes each of its growing appends.
	growths map[*ir.Stmt]string
	cutter  string // the variable that makes the slices of the stage's slab
	// In a sweep.
	index   string
	locals  map[*ir.Var]string
	holders map[*stage.Piece]holder
	// In a keyed commit: an expression for the number of its lane.
	lane string
	// Marked says that its statements keep their positions in the script, since they may panic.
	marked bool
	// Abroad says that it may run on other ranks, which have only the fields for sent.
	abroad bool
	sent   []*ir.Var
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
	stmt := &ir.Stmt{Op: ir.Row, RowOp: ir.RowVerbatim}
	s.texts[stmt] = fmt.Sprintf(format, args...)
	return stmt
}

// each returns the source of a loop with the given header, that runs the lines and then block.
func (s *site) each(header string, block *ir.Stmt, lines ...*ir.Stmt) string {
	return s.Stmts([]*ir.Stmt{{Op: ir.Loop, Name: header, Body: append(lines, block)}})
}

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
	if !s.inPlace && !s.marked || !pos.IsValid() {
		return ""
	}
	return s.Script.Directive(pos)
}

func (s *site) Outer(v *ir.Var) (string, bool) {
	in := s.Iteration.Inputs[v]
	switch {
	case s.locals[v] != "":
		return s.locals[v], true
	case in != nil && s.inPlace:
		return s.input(v), true
	case in != nil || s.shared[v]:
		s.assertAbroad(slices.Contains(s.sent, v), s.field(v))
		return s.self + "." + s.field(v), true
	}
	return "", false
}

func (s *site) Callee(call *ir.Stmt) (string, []string) {
	if growth := s.growths[call]; growth != "" {
		return s.self + "." + growth + ".Append", []string{s.self + ".run"}
	} else if s.cutter != "" && call.IsBuiltin("make") && call.Dst[0] == s.Slab.Made {
		return s.cutter + ".Make", nil
	} else if call.Op == ir.Builtin {
		return "", nil
	}
	if i := slices.IndexFunc(s.Pieces, func(p *stage.Piece) bool { return p.Joined == call }); i >= 0 {
		return s.joinedWrite(s.Pieces[i], s.pieceNames[i])
	}
	if name, first := s.calleeAbroad(call); name != "" {
		return name, first
	}
	if call.Method != nil {
		return "", nil
	}
	if name, ok := library.Faster(call.Callee.(*ir.FuncRef)); ok {
		return s.qualified(name), nil
	}
	if name, ok := s.replaced[call.Node]; ok {
		return s.qualified(name), nil
	}
	if h := s.Redirected[call]; h != nil {
		first := []string{s.out}
		if s.recursive() {
			first = append(first, s.depth)
		}
		return s.self + "." + s.helperNames[h], first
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
	if stmt.IsBuiltin(ir.Clone) {
		if str := types.Typ[types.String]; s.cloner != "" {
			return s.as(stmt.Dst[0].Typ, str, s.cloner+".Clone("+s.as(str, stmt.Dst[0].Typ, args[0])+")")
		}
		return s.clone(stmt.Dst[0].Typ, args[0])
	} else if stmt.IsBuiltin(ir.TryReceive) {
		return s.runtime("stage", "TryReceive") + "(" + args[0] + ")"
	}
	switch stmt.RowOp {
	case ir.RowVerbatim:
		if len(args) > 0 { // The text is a function.
			return s.texts[stmt] + "(" + strings.Join(args, ", ") + ")"
		}
		return s.texts[stmt]
	case ir.RowText:
		return s.rows + ".Text()"
	case ir.RowBytes:
		if s.Iteration.OwnsBytes {
			return s.qualified(library.Clip) + "(" + s.qualified(library.CloneBytes) + "(" + s.rows + ".Bytes()))" // ReadBytes leaves no spare room.
		}
		return s.rows + ".Bytes()"
	case ir.RowRecord:
		if !s.KeepsStrings {
			return s.rows + ".Passing()"
		}
		return s.rows + ".Record()"
	case ir.RowFill:
		return s.rows + ".Decode(" + args[0] + ")"
	case ir.RowDecode, ir.RowUnmarshal:
		return s.decode(stmt, args)
	case ir.RowOrdinal:
		return cmp.Or(s.index, s.rows+".Index()")
	case ir.RowValue:
		return s.rows + ".Value()"
	case ir.RowFormat:
		format := s.Object(stmt.Callee.(*ir.FuncRef).Object)
		if s.out == "" {
			return format + "(" + strings.Join(append([]string{s.Universe("nil")}, args...), ", ") + ")"
		}
		return s.out + ".Keep(" + format + "(" + strings.Join(append([]string{s.out + ".Buffer()"}, args...), ", ") + "))"
	case ir.RowField:
		return s.rows + ".Field(" + s.asInt(stmt.Args[0], args[0]) + ")"
	case ir.RowCount:
		return append(args, s.rows)[0] + ".Len()"
	case ir.RowCell:
		return args[0] + ".At(" + s.asInt(stmt.Args[1], args[1]) + ")"
	case ir.RowSplit:
		if len(args) == 2 {
			return args[0] + ".Fields(" + args[1] + ")"
		}
		return fmt.Sprintf("%s.Split(%s, %s, %s)", args[0], args[1], args[2], s.needs[stmt.Args[0].(*ir.Var)])
	case ir.RowView:
		return s.runtime("text", "View") + "(" + args[0] + ")"
	case ir.RowJoin:
		from, to := s.asInt(stmt.Args[1], args[1]), s.asInt(stmt.Args[2], args[2])
		if len(args) > 3 {
			return s.inBatch(args[3]+".AppendJoined", from, to, args[0])
		}
		return s.inBatch(s.runtime("text", "AppendJoined"), s.rows+".View()["+from+":"+to+"]", args[0])
	case ir.RowFields:
		return s.rows + ".With(" + strings.Join(args, ", ") + ")"
	case ir.RowConcat:
		return s.inBatch(s.runtime("text", "Append"), args...)
	case ir.RowAdd:
		if p := s.Pieces[stmt.Number]; p.Kind == stage.Tail {
			return fmt.Sprintf("%s.%s.Add(%s, %s)", s.self, s.pieceNames[stmt.Number], s.lane, args[0])
		} else if p.Relayed {
			return fmt.Sprintf("%s.%s.Add(%s, %s, %s, %s)", s.self, s.pieceNames[stmt.Number], s.lane, args[1], s.hash(p.Key.Type(), "0", args[0]), args[0])
		} else if p.Dense && !s.Iteration.Program.Cluster {
			args = []string{s.runtime("stage", "HashIndex") + "(" + args[0] + ")", args[0]}
		} else if p.Kind == stage.Keyed {
			args = []string{s.hash(p.Key.Type(), "0", args[0]), args[0]}
		}
		return s.handles[stmt.Number] + ".Add(" + strings.Join(append([]string{s.rows + ".Row()"}, args...), ", ") + ")"
	case ir.RowPosition:
		return s.rows + ".Row()"
	case ir.RowNumber:
		if stmt.Number != 0 {
			args[0] += "+1"
		}
		if s.lane != "" {
			return fmt.Sprintf("%s.numbers.InLane(%s, %s)", s.self, s.lane, args[0])
		}
		return s.self + ".numbers.At(" + args[0] + ")"
	case ir.RowTicket:
		return s.handles[stmt.Number] + ".Next()"
	case ir.RowPush:
		return fmt.Sprintf("%s(%s, &%s.%s, %s)", s.runtime("stage", "Push"), s.out, s.self, s.arenaNames[stmt.Number], args[0])
	case ir.RowFold:
		return s.fold(s.piece.Reductions[stmt.Number], stmt.Tok, strings.Join(args, ", "))
	case ir.RowKeep:
		return s.keep(s.Pieces[stmt.Number], args)
	case ir.RowAfford:
		return fmt.Sprintf("%s.Afford(%s, %s)", s.out, s.asInt(stmt.Args[0], args[0]), args[1])
	case ir.RowHold:
		return fmt.Sprintf("%s.Hold(%s, %s)", s.out, s.asInt(stmt.Args[0], args[0]), args[1])
	case ir.RowPoll:
		return s.out + ".Poll()"
	}
	return s.out + ".Decline()"
}

// inBatch returns a view of what a function appends to the batch's memory.
func (s *site) inBatch(function string, args ...string) string {
	return fmt.Sprintf("%s(%s.Keep(%s(%[2]s.Buffer(), %[4]s)))", s.runtime("text", "View"), s.out, function, strings.Join(args, ", "))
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
			seed = s.hash(f.Type(), seed, key+"."+f.Name())
		}
		return seed
	}
	name := "HashOf"
	if ir.IsString(t) {
		name, key = "HashString", s.as(types.Typ[types.String], t, key)
	} else if ir.Is(t, types.IsInteger) {
		name, key = "HashInt", s.as(types.Typ[types.Uint64], t, key)
	}
	s.assertAbroad(name != "HashOf", "the seed of the keys' hash")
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
