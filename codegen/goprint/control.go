package goprint

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/simplify"
)

// header protects a composite literal from being read as the start of a block.
func header(text string) string {
	if strings.Contains(text, "{") {
		return "(" + text + ")"
	}
	return text
}

func (k *block) conditional(s *ir.Stmt, cond expr) {
	text, first, second := cond.text, s.Body, s.Else
	if len(first) == 0 || simplify.Ends(second) && !simplify.Ends(first) && len(second) < len(first) {
		text, first, second = cond.not(), second, first
	}
	out := "if " + header(text) + " {\n" + k.list(first).String() + "}"
	switch {
	case len(second) == 0:
	case simplify.Ends(first): // Names are unique, so the rest needs no scope of its own.
		out += "\n" + strings.TrimSuffix(k.list(second).String(), "\n")
	default:
		out += " else {\n" + k.list(second).String() + "}"
	}
	k.line(s, out)
}

// nested writes the body of a loop or labelled block.
func (k *block) nested(s *ir.Stmt, list []*ir.Stmt) string {
	if n := len(list); s.IsLoop() && n > 0 && list[n-1].Op == ir.Block {
		k.continues[list[n-1]] = s
	}
	k.open = append(k.open, s)
	defer func() { k.open = k.open[:len(k.open)-1] }()
	return k.list(list).String()
}

func (k *block) compound(s *ir.Stmt, head, inside string) {
	if label := k.labels[s]; label != "" {
		k.lines.WriteString(label + ":\n")
	}
	k.line(s, head+" {\n"+inside+"}")
}

func (k *block) labelled(s *ir.Stmt) {
	if k.continues[s] != nil {
		k.lines.WriteString(k.list(s.Body).String())
	} else {
		k.compound(s, "switch", "default:\n"+k.nested(s, s.Body))
	}
}

func (k *block) loop(s *ir.Stmt) {
	head, list := s.Name, s.Body
	test := slices.IndexFunc(list, func(t *ir.Stmt) bool { return t.Op == ir.If && t.Tok == token.ILLEGAL })
	if head == "" && test >= 0 && len(list[test].Body) == 0 && len(list[test].Else) == 1 && list[test].Else[0].Target == s && len(k.declare[list[test]]) == 0 {
		if cond, ok := k.single(list[:test], list[test]); ok {
			head, list = header(cond.text), list[test+1:]
			if n := len(list); n >= 2 && k.steps(list[n-2], list[n-1]) {
				op := list[n-2].Tok.String()
				head, list = fmt.Sprintf("; %s; %s%s%s", head, k.Value(list[n-1].Dst[0]), op, op), list[:n-2]
			}
		}
	}
	k.compound(s, "for "+head, k.nested(s, list))
}

// steps reports whether two statements add or subtract one from an integer that is already declared.
func (k *block) steps(sum, assign *ir.Stmt) bool {
	if sum.Op != ir.Binary || assign.Op != ir.Copy || sum.Tok != token.ADD && sum.Tok != token.SUB {
		return false
	}
	one, _ := ir.IntOf(sum.Args[1])
	return one == 1 && sum.Args[0] == ir.Value(assign.Dst[0]) && assign.Args[0] == ir.Value(sum.Dst[0]) && k.foldable(sum.Dst[0], 1) && !k.local(assign.Dst[0])
}

func (k *block) ranges(s *ir.Stmt, o operands, declares bool) {
	over, list := header(cmp.Or(o.onMap(s), o.typed(s.Args[0]).text)), s.Body
	if ir.Is(s.Args[0].Type(), types.IsInteger) && !k.RangeOverInt {
		i, n := k.Fresh("i"), k.Fresh("n")
		inside := ""
		if left := k.left(s, declares); left != "" {
			inside = left + i + "\n"
		}
		k.compound(s, fmt.Sprintf("for %s, %s := %s, %s; %[1]s < %[2]s; %[1]s++", i, n, k.Value(ir.Zero(s.Dst[0].Typ)), over), inside+k.nested(s, list))
		return
	}
	var left string
	if len(list) > 0 && declares && k.loadsElement(s, list[0]) {
		index := "_"
		if len(k.graph.Uses[s.Dst[0]]) > 1 {
			index = k.Declare(s.Dst[0])
		}
		left, list = index+", "+k.Declare(list[0].Dst[0])+" := ", list[1:]
	} else {
		left = strings.Replace(k.left(s, declares), ", _ ", " ", 1)
	}
	k.compound(s, "for "+left+"range "+over, k.nested(s, list))
}

func (k *block) loadsElement(loop, s *ir.Stmt) bool {
	return s.Op == ir.Load && s.Place.Kind == ir.Elem && len(s.Place.Path) == 0 && s.Place.Root == loop.Args[0] &&
		s.Place.Index == ir.Value(loop.Dst[0]) && slices.Equal(k.declare[s], s.Dst) && simplify.RootSafe(k.graph, s)
}

func (k *block) jump(s *ir.Stmt, o operands) {
	var before, text string
	if !k.own && (s.Op != ir.Break || !k.graph.Has(s.Target)) {
		before, text = k.Leave(s)
	}
	switch {
	case s.Op == ir.Return:
		text = "return " + strings.Join(o.texts(s.Args, false), ", ")
	case s.Op == ir.Goto:
		text = "goto " + s.Name
	case text != "":
	case k.continues[s.Target] != nil:
		text = "continue"
		loop := k.continues[s.Target]
		if slices.ContainsFunc(k.open[slices.Index(k.open, loop)+1:], (*ir.Stmt).IsLoop) {
			text += " " + k.label(loop)
		}
	case k.open[len(k.open)-1] == s.Target:
		text = "break"
	default:
		text = "break " + k.label(s.Target)
	}
	k.lines.WriteString(before)
	k.line(s, text)
}
