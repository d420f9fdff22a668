package ir

import (
	"iter"
	"slices"
)

// All yields the statements of list and those nested in them, in program order. It does not enter closures.
func All(list []*Stmt) iter.Seq[*Stmt] {
	return func(yield func(*Stmt) bool) { walk(list, yield) }
}

func walk(list []*Stmt, yield func(*Stmt) bool) bool {
	for _, s := range list {
		if !yield(s) || !walk(s.Body, yield) || !walk(s.Else, yield) {
			return false
		}
	}
	return true
}

// Any reports whether a statement of list, at any depth, satisfies is.
func Any(list []*Stmt, is func(*Stmt) bool) bool {
	return !walk(list, func(s *Stmt) bool { return !is(s) })
}

// Rewrite replaces each statement, innermost first, by the list that f returns for it.
func Rewrite(list []*Stmt, f func(*Stmt) []*Stmt) []*Stmt {
	var out []*Stmt
	for _, s := range list {
		s.Body, s.Else = Rewrite(s.Body, f), Rewrite(s.Else, f)
		out = append(out, f(s)...)
	}
	return out
}

// Replace puts in place of each statement the list that with has for it, if it has one. That may be empty.
func Replace(list []*Stmt, with map[*Stmt][]*Stmt) []*Stmt {
	return Rewrite(list, func(s *Stmt) []*Stmt {
		if replacement, ok := with[s]; ok {
			return replacement
		}
		return []*Stmt{s}
	})
}

// Precede puts in front of each statement those that before has for it.
func Precede(list []*Stmt, before map[*Stmt][]*Stmt) []*Stmt {
	return Rewrite(list, func(s *Stmt) []*Stmt { return append(before[s], s) })
}

// Delete removes the statements, at any depth, that satisfy is.
func Delete(list []*Stmt, is func(*Stmt) bool) []*Stmt {
	return Rewrite(list, func(s *Stmt) []*Stmt {
		if is(s) {
			return nil
		}
		return []*Stmt{s}
	})
}

// Operands returns the addresses of the values that s itself uses.
func (s *Stmt) Operands() []*Value {
	var out []*Value
	add := func(v *Value) {
		if *v != nil {
			out = append(out, v)
		}
	}
	add(&s.Callee)
	if p := s.Place; p != nil {
		add(&p.Root)
		add(&p.Index)
		for i := range p.Path {
			add(&p.Path[i].Index)
		}
	}
	for i := range s.Args {
		add(&s.Args[i])
	}
	return out
}

// Uses returns the registers that s itself reads.
func (s *Stmt) Uses() []*Var {
	var out []*Var
	for _, operand := range s.Operands() {
		if v, ok := (*operand).(*Var); ok {
			out = append(out, v)
		}
	}
	return out
}

// Defs returns the registers that s itself writes, in whole or in part.
func (s *Stmt) Defs() []*Var {
	if s.Op == Store && s.Place.Kind == Local {
		return []*Var{s.Place.Root.(*Var)}
	}
	return s.Dst
}

// Substitute makes s use to wherever it used from.
func (s *Stmt) Substitute(from *Var, to Value) {
	for _, operand := range s.Operands() {
		if *operand == Value(from) {
			*operand = to
		}
	}
}

// IsLoop reports whether s repeats its body.
func (s *Stmt) IsLoop() bool { return s.Op == Loop || s.Op == Range }

// IsBuiltin reports whether s calls one of the named builtins.
func (s *Stmt) IsBuiltin(names ...string) bool {
	return s.Op == Builtin && slices.Contains(names, s.Name)
}

// Ends reports whether control never passes from s to the statement after it.
func (s *Stmt) Ends() bool {
	return s.Op == Break || s.Op == Return || s.Op == Goto || s.Op == Decline || s.Exits
}
