package specialise

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// match sends a method of a compiled pattern to the runtime, which finds the pattern's plan by itself. A list of strings
// that the script only reads gets room on the stack.
//
//	m := re.FindStringSubmatch(s)        m := (&regex.Room{}).FindStringSubmatch(re, s)
func match(c *call) string {
	regex := c.editor.Import(c.syntax.Pos(), library.Runtime+"regex")
	if ir.IsSlice(c.Dst[0].Typ) && c.hasRoom() && c.usedOnly(c.Dst[0], onlyReads, map[*ir.Var]bool{}) {
		regex = "(&" + regex + ".Room{})"
	}
	c.redirect(regex + "." + c.callee.Name())
	return "its pattern"
}

func (c *call) hasRoom() bool {
	regex, err := c.Script.Import(library.Runtime + "regex")
	return err == nil && types.NewMethodSet(types.NewPointer(regex.Scope().Lookup("Room").Type())).Lookup(regex, c.callee.Name()) != nil
}

// onlyReads reports whether a statement can neither keep a slice nor see its capacity.
func onlyReads(s *ir.Stmt) bool {
	return s.Op == ir.Load || s.Op == ir.Range || s.Op == ir.Binary || s.IsBuiltin("len")
}

// usedOnly reports whether all uses of a register, through any copies and tails of it, are of one kind.
func (c *call) usedOnly(v *ir.Var, kind func(*ir.Stmt) bool, seen map[*ir.Var]bool) bool {
	seen[v] = true
	return !slices.ContainsFunc(c.flow.Uses[v], func(use *ir.Stmt) bool {
		if use.Op == ir.Copy || use.Op == ir.Slice && use.Args[2] == nil {
			return !seen[use.Dst[0]] && !c.usedOnly(use.Dst[0], kind, seen)
		}
		return !kind(use)
	})
}

// compilePattern makes a call compile each pattern only once. The result is then shared, so it must only be matched with.
//
//	ok, err := regexp.MatchString(p, s)        ok, err := knownPatterns.MatchString(p, s)
func compilePattern(c *call) string {
	matches := func(s *ir.Stmt) bool { spec := library.Of(s); return spec != nil && spec.Special == library.Match }
	if ir.IsReference(c.Dst[0].Typ) && !c.usedOnly(c.Dst[0], matches, map[*ir.Var]bool{}) {
		return ""
	}
	key, holds := fmt.Sprint("patterns ", c.syntax.Lparen), "the patterns that one call is given"
	if pattern, known := c.constant(0); known {
		key, holds = "pattern "+pattern, fmt.Sprintf("the pattern %q", pattern)
	}
	name := c.declare(key, "knownPatterns", func(name string) string {
		return fmt.Sprintf("// %s keeps %s, compiled.\nvar %[1]s %[3]s.Patterns", name, holds, c.runtime("regex"))
	})
	c.redirect(name + "." + c.callee.Name())
	return "its pattern, which it compiles once"
}
