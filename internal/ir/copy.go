package ir

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"
)

// Derive returns a new statement that stands at the same place in the script as s.
func (s *Stmt) Derive(op Op, dst *Var, args ...Value) *Stmt {
	d := &Stmt{Op: op, Args: args, Pos: s.Pos, Blame: s.Blame, Source: s.Source, From: s.From, Origin: s.Origin}
	if dst != nil {
		d.Dst = []*Var{dst}
	}
	return d
}

// DeriveLen is Derive for the length of v.
func (s *Stmt) DeriveLen(v Value) *Stmt {
	d := s.Derive(Builtin, &Var{Typ: types.Typ[types.Int]}, v)
	d.Name = "len"
	return d
}

// DeriveTest is Derive for a comparison.
func (s *Stmt) DeriveTest(x Value, op token.Token, y Value) *Stmt {
	d := s.Derive(Binary, &Var{Typ: types.Typ[types.Bool]}, x, y)
	d.Tok = op
	return d
}

// DeriveIf returns a statement, at the place of s, that runs body if the result of s is true.
func (s *Stmt) DeriveIf(body ...*Stmt) *Stmt {
	d := s.Derive(If, nil, s.Dst[0])
	d.Body = body
	return d
}

// Shallow returns a copy of s that shares only its nested statements with it.
func (s *Stmt) Shallow() *Stmt {
	c := *s
	c.Dst, c.Args = slices.Clone(s.Dst), slices.Clone(s.Args)
	if s.Place != nil {
		p := *s.Place
		p.Path = slices.Clone(p.Path)
		c.Place = &p
	}
	return &c
}

// A Copier copies statements, giving them new registers and keeping their jumps within the copy.
type Copier struct {
	Vars  map[*Var]*Var
	Stmts map[*Stmt]*Stmt
}

// NewCopier returns a Copier that has copied nothing.
func NewCopier() *Copier { return &Copier{map[*Var]*Var{}, map[*Stmt]*Stmt{}} }

// Var returns the copy of v.
func (c *Copier) Var(v *Var) *Var {
	if v.Global {
		return v
	}
	if c.Vars[v] == nil {
		w := *v
		c.Vars[v] = &w
	}
	return c.Vars[v]
}

// List returns a copy of list. A Break to a statement that was not copied keeps its target.
func (c *Copier) List(list []*Stmt) []*Stmt {
	var out []*Stmt
	for _, s := range list {
		d := s.Shallow()
		c.Stmts[s] = d
		for i, v := range d.Dst {
			d.Dst[i] = c.Var(v)
		}
		for _, operand := range d.Operands() {
			if v, ok := (*operand).(*Var); ok {
				*operand = c.Var(v)
			}
		}
		if target := c.Stmts[s.Target]; target != nil {
			d.Target = target
		}
		d.Body, d.Else = c.List(s.Body), c.List(s.Else)
		out = append(out, d)
	}
	return out
}

// CopyControl returns list with copies of its blocks and jumps, which may then be rearranged. The other statements stay
// themselves, since some are known by their identity. Each, and each copy, is replaced by what with returns for it.
func CopyControl(list []*Stmt, with func(original, t *Stmt) []*Stmt) []*Stmt {
	copies := map[*Stmt]*Stmt{}
	var copyList func([]*Stmt) []*Stmt
	copyList = func(list []*Stmt) (out []*Stmt) {
		for _, s := range list {
			t := s
			if s.Op == If || s.Op == Block || s.Op == Break || s.IsLoop() {
				t = s.Shallow()
				copies[s] = t
				t.Target, t.Body, t.Else = cmp.Or(copies[s.Target], s.Target), copyList(s.Body), copyList(s.Else)
			}
			out = append(out, with(s, t)...)
		}
		return out
	}
	return copyList(list)
}
