package ir

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"strconv"
	"strings"
)

// A Tracer is shown the statements of a loop after each named step. It may be nil.
type Tracer func(step string, loop token.Pos, list []*Stmt)

// Trace checks the statements, and shows them to the tracer. A step that has left them malformed is a fault.
func (t Tracer) Trace(step string, loop token.Pos, list []*Stmt) {
	if t != nil {
		t(step, loop, list)
	}
	if err := Check(list); err != nil {
		panic(fmt.Sprintf("after %s: %v", step, err))
	}
}

// Print returns statements in a form for people, one to a line. Registers are numbered as they appear, so that two with
// one name can be told apart.
func Print(list []*Stmt) string {
	p := &printer{names: map[*Var]string{}, taken: map[string]int{}, labels: map[*Stmt]int{}}
	for s := range All(list) {
		if s.Op == Break && p.labels[s.Target] == 0 {
			p.labels[s.Target] = len(p.labels) + 1
		}
	}
	p.list(list, "")
	return p.String()
}

// String returns s without the statements nested in it.
func (s *Stmt) String() string {
	return (&printer{names: map[*Var]string{}, taken: map[string]int{}}).stmt(s)
}

type printer struct {
	strings.Builder
	names  map[*Var]string
	taken  map[string]int
	labels map[*Stmt]int
}

func (p *printer) list(list []*Stmt, indent string) {
	for _, s := range list {
		if p.WriteString(indent); p.labels[s] != 0 {
			fmt.Fprintf(p, "L%d: ", p.labels[s])
		}
		p.WriteString(p.stmt(s))
		if s.Op == If || s.Op == Block || s.IsLoop() {
			p.WriteString(" {\n")
			if p.list(s.Body, indent+"\t"); len(s.Else) > 0 {
				p.WriteString(indent + "} else {\n")
				p.list(s.Else, indent+"\t")
			}
			p.WriteString(indent + "}")
		}
		p.WriteString("\n")
	}
}

var opNames = [...]string{
	New: "new", Literal: "literal", Index: "index", Slice: "slice", Lookup: "lookup", Update: "update", Assert: "assert",
	If: "if", Block: "block", Loop: "loop", Range: "range", Return: "return", Decline: "decline",
}

func (p *printer) stmt(s *Stmt) string {
	var args []string
	for _, arg := range s.Args {
		args = append(args, p.value(arg))
	}
	right := p.right(s, args)
	if len(s.Dst) == 0 {
		return right
	}
	var left []string
	for _, v := range s.Dst {
		left = append(left, p.value(v))
	}
	return strings.Join(left, ", ") + " = " + right
}

func (p *printer) right(s *Stmt, args []string) string {
	all := strings.Join(args, ", ")
	if s.Spread {
		all += "..."
	}
	mode := map[Mode]string{Deferred: "defer ", Spawned: "go "}[s.Mode]
	switch s.Op {
	case Copy:
		return all
	case Unary:
		return s.Tok.String() + all
	case Binary:
		return strings.Join(args, " "+s.Tok.String()+" ")
	case Convert:
		return typeName(s.Dst[0].Typ) + "(" + all + ")"
	case Load:
		return p.place(s.Place)
	case Store:
		return p.place(s.Place) + " = " + all
	case Addr:
		return "&" + p.place(s.Place)
	case Builtin:
		return mode + s.Name + "(" + all + ")"
	case Call:
		return mode + p.callee(s) + "(" + all + ")"
	case Bind:
		return "bind " + p.callee(s) + " " + all
	case Closure:
		return "closure " + s.Func.Name + "(" + all + ")"
	case Break:
		return fmt.Sprintf("break L%d", p.labels[s.Target])
	case Goto:
		return "goto " + s.Name
	case Label:
		return s.Name + ":"
	case Row:
		return strings.TrimSpace("row " + s.RowOp.String() + " " + all)
	}
	return strings.TrimSpace(opNames[s.Op] + " " + all)
}

func (p *printer) callee(s *Stmt) string {
	if s.Method != nil {
		return "invoke " + s.Method.Name()
	}
	return p.value(s.Callee)
}

func (p *printer) place(place *Place) string {
	text := p.value(place.Root)
	switch place.Kind {
	case Deref:
		text = "(*" + text + ")"
	case Elem:
		text += "[" + p.value(place.Index) + "]"
	}
	for _, step := range place.Path {
		if step.Field != nil {
			text += "." + step.Field.Name()
		} else {
			text += "[" + p.value(step.Index) + "]"
		}
	}
	return text
}

func (p *printer) value(value Value) string {
	switch v := value.(type) {
	case *Const:
		if v.Val == nil {
			return "zero"
		}
		return v.Val.String()
	case *FuncRef:
		if recv := v.Object.Signature().Recv(); recv != nil {
			return "(" + typeName(recv.Type()) + ")." + v.Object.Name()
		}
		return v.Object.Pkg().Name() + "." + v.Object.Name()
	case *Var:
		if p.names[v] == "" {
			name := cmp.Or(v.Name, "t")
			if p.taken[name]++; v.Name == "" || p.taken[name] > 1 {
				name += "#" + strconv.Itoa(p.taken[name])
			}
			if p.names[v] = name; v.Cell {
				p.names[v] = "&" + name
			}
		}
		return p.names[v]
	}
	return "_"
}

func typeName(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }
