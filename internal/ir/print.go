package ir

import (
	"fmt"
	"go/token"
	"strings"
)

var opNames = [...]string{"copy", "unary", "binary", "convert", "load", "store", "addr", "new", "literal", "index",
	"slice", "lookup", "update", "assert", "builtin", "call", "closure", "bind", "if", "block", "loop", "range", "break",
	"return", "goto", "label", "row", "decline"}

func (op Op) String() string { return opNames[op] }

// Format prints statements for the compiler's developers. If note is not nil, it gives a remark for each.
func Format(list []*Stmt, note func(*Stmt) string) string {
	p := printer{vars: map[*Var]int{}, stmts: map[*Stmt]int{}, note: note}
	p.list(list, "")
	return p.String()
}

type printer struct {
	strings.Builder
	vars  map[*Var]int
	stmts map[*Stmt]int
	note  func(*Stmt) string
}

func (p *printer) list(list []*Stmt, indent string) {
	for _, s := range list {
		p.WriteString(indent)
		for _, v := range s.Dst {
			p.WriteString(p.value(v) + " ")
		}
		if len(s.Dst) > 0 {
			p.WriteString("= ")
		}
		p.WriteString(strings.Join(p.words(s), " "))
		if p.note != nil {
			p.WriteString("\t// " + p.note(s))
		}
		p.WriteString("\n")
		p.list(s.Body, indent+"  ")
		if len(s.Else) > 0 {
			p.WriteString(indent + "else\n")
			p.list(s.Else, indent+"  ")
		}
	}
}

func (p *printer) words(s *Stmt) []string {
	words := []string{s.Op.String()}
	switch {
	case s.Op == Block || s.IsLoop():
		p.stmts[s] = len(p.stmts) + 1
		words = append(words, fmt.Sprint("L", p.stmts[s]))
	case s.Op == Break:
		words = append(words, fmt.Sprint("L", p.stmts[s.Target]))
	case s.Name != "":
		words = append(words, s.Name)
	case s.Tok != token.ILLEGAL:
		words = append(words, s.Tok.String())
	case s.Method != nil:
		words = append(words, s.Method.Name())
	}
	for _, operand := range s.Operands() {
		words = append(words, p.value(*operand))
	}
	if s.Place != nil {
		for _, step := range s.Place.Path {
			if step.Field != nil {
				words = append(words, "."+step.Field.Name())
			}
		}
	}
	return words
}

func (p *printer) value(v Value) string {
	switch v := v.(type) {
	case *Var:
		if p.vars[v] == 0 {
			p.vars[v] = len(p.vars) + 1
		}
		return fmt.Sprintf("%s%%%d", v.Name, p.vars[v])
	case *FuncRef:
		return v.Object.FullName()
	case *Const:
		if v.Val != nil {
			return v.Val.String()
		}
	}
	return "zero"
}
