package codegen

import (
	"fmt"
	"go/ast"
	"go/types"
	"go/version"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// keepMaps makes the edits for the maps that may stay in partitions.
func (g *generator) keepMaps(p *stage.Program) {
	if g.maps = p.Maps; !g.maps.Any() {
		return
	}
	staged := func(loop ast.Node) bool {
		return slices.ContainsFunc(p.Stages, func(st *stage.Stage) bool { return st.Iteration.Loop.Stmt.Node == loop })
	}
	for _, e := range g.maps.Rewrite(g.editor, staged, g.replaced) {
		g.pending = append(g.pending, edit{e.Pos, e.End, e.Text})
	}
}

func (s *site) MapOperation(name string, m ir.Value) (function, method string) {
	v, ok := m.(*ir.Var)
	// No map that is kept is ranged over where the language has no ranges over functions.
	if !ok || !s.maps.Any() || !s.maps.MayBeKept(v.Typ, s.Iteration.PointsTo(v)) ||
		name == library.OpRange && version.Compare(s.pkg.GoVersion, "go1.23") < 0 {
		return "", ""
	}
	op := library.Partitioned.Operations[name]
	if s.probeOf[v] != "" && (name == library.OpGet || name == library.OpLookup) {
		return "", s.probeOf[v] + "." + op.Method
	}
	return s.qualified(op.Call), op.Method
}

// onMap returns the text of an operation on the map m, whose own text is the first operand. Plain is how the language spells it.
func (s *site) onMap(name string, m ir.Value, plain string, operands ...string) string {
	switch function, method := s.MapOperation(name, m); {
	case function == "":
		return plain
	case method == "":
		return function + "(" + operands[0] + ")"
	default:
		return fmt.Sprintf("%s(%s).%s(%s)", function, operands[0], method, strings.Join(operands[1:], ", "))
	}
}

func (w *stageWriter) outgrows(p *stage.Piece) bool { return p.Outgrows && w.maps.Any() }

// filler returns the field of a stage by which a keyed piece holds one of its maps, adding it if need be.
func (s *site) filler(owner string, t stage.Table) string {
	if s.fillers[t.Map] == "" {
		m := t.Map.Typ.Underlying().(*types.Map)
		s.fillers[t.Map] = unique(t.Value+"Parts", s.members, nil)
		s.extraFields += fmt.Sprintf("%s %s[%s, %s]\n", s.fillers[t.Map], s.runtime("bigmap", "Filler"), s.Type(m.Key()), s.Type(m.Elem()))
	}
	return owner + "." + s.fillers[t.Map]
}

// outgrow returns the statement that lets a keyed piece leave its maps in partitions, if it may. The owner is the stage that commits.
func (s *site) outgrow(p *stage.Piece, name, owner string) string {
	if !s.outgrows(p) {
		return ""
	}
	commit := owner + ".commitLarge" + title(name)
	if p.Postpones { // The map keeps the method, and so that must not keep the map.
		commit = fmt.Sprintf("%s(&%s, %s(%s).commitLarge%s)", s.runtime("bigmap", "Postpone"), s.filler(owner, p.Tables[0]), s.Universe("new"), s.name, title(name))
	}
	text := fmt.Sprintf("%s.%s.Outgrow(%s", s.self, name, commit)
	if p.Owns {
		text = s.filler(owner, p.Tables[0]) + ".Own()\n" + text
	}
	for _, t := range p.Tables {
		text += ", &" + s.filler(owner, t)
	}
	return text + ")\n"
}

// initFillers returns the statements of open that tell a keyed piece its maps. An owner other than the stage itself is on another rank, and has none.
func (s *site) initFillers(p *stage.Piece, owner string) (text string) {
	if !s.outgrows(p) {
		return ""
	}
	for _, t := range p.Tables {
		key, keyType := s.Fresh("key"), t.Map.Typ.Underlying().(*types.Map).Key()
		m := s.Universe("nil")
		if owner == s.self {
			m = s.Value(t.Map)
		}
		text += fmt.Sprintf("%s.Init(%s, func(%s %s) %s { return %s })\n",
			s.filler(owner, t), m, key, s.Type(keyType), s.Universe("uint64"), s.hash(keyType, "0", key))
	}
	return text
}

// commitLarge returns the commit of a keyed piece whose maps are in partitions, if they may be.
func (w *stageWriter) commitLarge(p *stage.Piece, name, state string) string {
	if !w.outgrows(p) {
		return ""
	}
	s := w.method()
	rows, lane, i := s.Fresh("rows"), s.Fresh("lane"), s.Fresh("i")
	row, slot := s.Declare(p.Row), s.Declare(p.SlotVar)
	s.lane = lane
	if s.goAbroad(p); s.abroad {
		s.sent = s.spreadState(p)
	}
	where := lane + " " + s.Universe("int")
	var cursors, loads, stores []string
	for _, t := range p.Tables {
		cursor := s.Fresh(t.Value)
		if m := t.Map.Typ.Underlying().(*types.Map); p.Postpones {
			where = fmt.Sprintf("%s *%s[%s, %s]", cursor, s.runtime("bigmap", "Cursor"), s.Type(m.Key()), s.Type(m.Elem()))
		} else {
			cursors = append(cursors, fmt.Sprintf("%s := %s.Lane(%s)\n", cursor, s.filler(s.self, t), lane))
		}
		loads = append(loads, fmt.Sprintf("%s.%s, %[1]s.%[3]s = %s.Load(%s.Hash, %[5]s.Key)", slot, t.Value, t.Present, cursor, row))
		stores = append(stores, fmt.Sprintf("%s.Store(%s.%s, %[2]s.%[4]s)", cursor, slot, t.Value, t.Present))
	}
	loop := &ir.Stmt{Op: ir.Loop, Name: i + " := range " + rows, Body: []*ir.Stmt{
		s.line("%s, %s := &%s[%s], %s(%s)\n%s", row, slot, rows, i, s.Universe("new"), s.Type(p.Slot), strings.Join(loads, "\n")),
		p.Commit,
		s.line("%s", strings.Join(stores, "\n")),
	}}
	return fmt.Sprintf("// commitLarge%s updates %s in one lane's partition, once there are many keys.\n", name, state) +
		fmt.Sprintf("func (%s *%s) commitLarge%s(%s []%s[%s, %s], %s) {\n%s%s}\n\n", s.self, w.name, name,
			rows, s.runtime("stage", "Entry"), s.Type(p.Key.Type()), s.Type(p.Entry), where,
			strings.Join(cursors, ""), s.Stmts([]*ir.Stmt{loop}))
}

// probes returns the declarations by which prepare fetches the entries of large maps ahead, and the lines that begin each row.
func (s *site) probes() (text string, ahead []*ir.Stmt) {
	s.probeOf = map[*ir.Var]string{}
	for _, p := range s.Probes {
		if function, _ := s.MapOperation(library.OpGet, p.Map); function == "" {
			continue
		}
		name, join := s.Fresh("probe"), unique("join", s.members, nil)
		s.extraFields += fmt.Sprintf("%s %s\n", join, s.runtime("bigmap", "Join"))
		maker := s.runtime("bigmap", "NewProbe") + "("
		if s.Travel != nil {
			maker = s.runtime("bigmap", "NewGatheringProbe") + "(" + s.out + ", "
		}
		text += fmt.Sprintf("%s := %s&%s.%s, %s, %s", name, maker, s.self, join, s.Value(p.Map), s.rows)
		for _, key := range p.Keys {
			// The runtime gives it other cursors too, so it shares nothing with prepare.
			k := s.method()
			k.rows = k.Fresh("rows")
			text += fmt.Sprintf(", func(%s *%s) func() %s {\n%sreturn func() %[3]s {\n%[5]s}\n}",
				k.rows, k.cursor(), k.Type(p.Map.Typ.Underlying().(*types.Map).Key()), k.declareCells(key), k.Stmts(key))
		}
		text, s.probeOf[p.Map], ahead = text+")\n", name, append(ahead, s.line("%s.Ahead()", name))
	}
	return text, ahead
}

// declareCloner returns the declaration by which prepare copies strings that a large map will only copy again, if it does that.
func (s *site) declareCloner() string {
	if len(s.Pieces) != 1 || !s.outgrows(s.Pieces[0]) || ir.Holds(s.Pieces[0].Slot, ir.IsReference) ||
		!ir.Any(s.Prepare.Body, func(stmt *ir.Stmt) bool { return stmt.IsBuiltin(ir.Clone) }) {
		return ""
	}
	s.cloner = s.Fresh("cloner")
	return fmt.Sprintf("%s := %s.Cloner()\n", s.cloner, s.filler(s.self, s.Pieces[0].Tables[0]))
}
