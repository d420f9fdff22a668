package substitute

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

type site = pointsto.Site

// An operation is one place in the script's text where something is done with a value.
// The instances of a generic function have one between them, since they have one text.
type operation struct {
	form  *library.Form
	name  string   // in the form's table, or ""
	node  ast.Node // nil if the script does not spell the operation
	sites []site   // none if it never runs

	// These are for values whose type changes.
	loads  ast.Node // the text that reads memory and will be part of a call, or nil
	shared bool     // other goroutines could have the value, and the runtime's types are not safe for that
}

// A checker holds the test that every operation on a substituted value must pass.
type checker struct{ *analysis.Facts }

func (c checker) isMarkedSerial(pos token.Pos) bool {
	return c.Directives.Covers(directive.Serial, pos)
}

// obstacle says why op cannot be done on a substituted value, as a predicate of that value, or returns "".
func (c checker) obstacle(op operation) string {
	if op.node == nil {
		return "is used through an interface or a function value"
	}
	if pkg, _ := c.Script.FileOf(op.node.Pos()); !pkg.Own {
		return "is used by code that cannot be rewritten"
	}
	switch {
	case c.isMarkedSerial(op.node.Pos()):
		return "is used by code marked serial"
	case op.shared && slices.ContainsFunc(op.sites, c.Points.Unordered):
		return "may be used by another goroutine"
	case op.loads != nil && slices.ContainsFunc(op.sites, func(s site) bool { return c.isDisturbed(s, op.loads) }):
		return "is changed in the middle of the statement"
	}
	return ""
}

// isDisturbed reports whether a later call in the statement at s may write what e reads, or be seen to run before e panics.
// The language leaves their order open unless e is a call too, so making it one could change the result.
func (c checker) isDisturbed(s site, e ast.Node) bool {
	var reads, writes []pointsto.Access
	panics, seen, code := false, false, c.In(s.Frame)
	for _, t := range code.Statement(s.Stmt) {
		if at := (site{Frame: s.Frame, Stmt: t}); t.Node != nil && within(t.Node, e) {
			reads, panics = append(reads, c.Points.Own(at).Reads...), panics || t.Op != ir.Call && code.MayPanic(t)
		} else if t.Op == ir.Call && t.Node != nil && t.Node.Pos() >= e.End() {
			writes, seen = append(writes, c.Points.Effects(at).Writes...), seen || !c.Silent(at)
		}
	}
	return panics && seen || c.Points.Overlaps(reads, writes)
}
