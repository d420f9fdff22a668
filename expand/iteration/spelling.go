package iteration

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// Reasons quote the script as the user wrote it, and only they look at its syntax.

// Spell returns how the script writes the expression that s evaluates or the variable that it changes.
func (c *Iteration) Spell(s *ir.Stmt) string {
	spell, text := c.Program.Script.Spell, ""
	switch source := s.Source.(type) {
	case *ast.IncDecStmt:
		if _, isCall := s.Node.(*ast.CallExpr); !isCall {
			text = spell(source.X)
		}
	case *ast.AssignStmt:
		if s.Op == ir.Store || s.Op == ir.Update {
			text = spell(source.Lhs[0])
		}
	case *ast.SendStmt:
		if s.Node == s.Source || s.Node == nil {
			text = "sending on " + spell(source.Chan)
		}
	}
	if call, ok := s.Node.(*ast.CallExpr); ok && text == "" {
		text = spell(call.Fun)
	} else if e, ok := s.Node.(ast.Expr); ok && text == "" {
		text = spell(e)
	}
	for _, v := range slices.Concat(s.Defs(), s.Uses()) {
		if text == "" {
			text = c.nameOf(v)
		}
	}
	return cmp.Or(text, "this statement")
}

// SpellWork is Spell for a reason about the time that s takes, which names a loop as one, and not by a variable of it.
func (c *Iteration) SpellWork(s *ir.Stmt) string {
	if s.IsLoop() {
		return "an inner loop"
	}
	return c.Spell(s)
}

func (c *Iteration) nameOf(v *ir.Var) string {
	switch {
	case v.Object != nil:
		return c.Program.Script.NameOf(v.Object)
	case v == c.Source.Items || v == c.Source.Table:
		return c.Source.Text
	}
	return v.Name
}

// SpellValue returns how the script writes v, or else what v is computed from.
func (c *Iteration) SpellValue(value ir.Value) string {
	if k, ok := value.(*ir.Const); ok && k.Val != nil {
		return k.Val.String()
	}
	var seen []*ir.Var
	for v, _ := value.(*ir.Var); v != nil && !slices.Contains(seen, v); {
		if name := c.nameOf(v); name != "" {
			return name
		}
		for _, use := range c.Graph.Uses[v] {
			if v.Object != nil && use.Op == ir.Copy && c.nameOf(use.Dst[0]) != "" { // A pass keeps the user's variable in one of its own.
				return c.nameOf(use.Dst[0])
			}
		}
		def := c.Graph.Def(v)
		if def == nil {
			break
		}
		if e, ok := def.Node.(ast.Expr); ok && c.Program.Script.Spell(e) != "" {
			return c.Program.Script.Spell(e)
		} else if seen = append(seen, v); len(def.Uses()) > 0 {
			v = def.Uses()[0]
		}
	}
	return "a value"
}

// SpellMemory returns the script's name for memory that s reads or writes. A call is not that, even if it is what the
// access is made by: it is named by the user's statement that makes it, or by the operand that leads there.
func (c *Iteration) SpellMemory(s *ir.Stmt, access pointsto.Access) string {
	site := c.written(access.Site)
	if site.Stmt == nil {
		site = c.Site(s)
	}
	s = site.Stmt
	call, isCall := s.Node.(*ast.CallExpr)
	if !isCall {
		return c.Spell(s)
	}
	operands := call.Args
	if method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && len(s.Args) > 0 && (s.Method != nil || hasReceiver(s)) {
		operands = slices.Concat([]ast.Expr{method.X}, operands)
	}
	for i, arg := range s.Args[:min(len(s.Args), len(operands))] {
		if !c.Points.Overlaps([]pointsto.Access{access}, site.Frame.Reach(arg)) {
			continue
		}
		if name := c.Program.Script.Spell(whole(operands[i])); name != "" {
			return name
		}
	}
	return "the state of " + c.Spell(s)
}

// Variable returns the text of some memory without any index, as "counts" for "*counts[key].last".
func Variable(memory string) string {
	name, _, _ := strings.Cut(memory, "[")
	if strings.HasPrefix(name, "(*") && strings.HasSuffix(name, ")") {
		name = name[1 : len(name)-1]
	}
	return cmp.Or(strings.TrimLeft(name, "*"), memory)
}

func hasReceiver(call *ir.Stmt) bool {
	ref, named := call.Callee.(*ir.FuncRef)
	return named && ref.Object.Signature().Recv() != nil
}

// whole returns what an operand is the address, a slice or an extension of.
func whole(e ast.Expr) ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return whole(e.X)
	case *ast.SliceExpr:
		return whole(e.X)
	case *ast.CallExpr:
		if name, ok := e.Fun.(*ast.Ident); ok && name.Name == "append" && len(e.Args) > 0 {
			return whole(e.Args[0])
		}
	}
	return ast.Unparen(e)
}

// written returns the innermost site that the user wrote, among a site and its callers.
func (c *Iteration) written(site pointsto.Site) pointsto.Site {
	for site.Frame != nil && site.Frame.Caller.Frame != nil && !(c.Program.Owns(site.Frame.Func.Package) && c.Program.Script.IsWritten(site.Stmt.Pos)) {
		site = site.Frame.Caller
	}
	return site
}

// Where returns the position at which the user can see an access.
func (c *Iteration) Where(site pointsto.Site) token.Pos { return c.written(site).Stmt.Pos }
