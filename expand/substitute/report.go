package substitute

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/plan"
)

// report adds the decisions to the plan. Slices that stay small, and maps that are not groups, are left out.
func (g *graph) report(pl *plan.Plan) {
	for _, s := range g.slots {
		if s.object == nil || s.object.Name() == "" || !s.reported || s.real && s.reason == "" {
			continue
		}
		v := plan.Variable{Name: s.name(), Pos: g.position(s.object.Pos()), Chunked: !s.real}
		var details []string
		switch {
		case s.real:
			details = []string{s.reason}
		case s.isMap():
			v.Key = g.keyOf(s.web.adds)
			v.Shuffle = slices.ContainsFunc(s.web.adds, func(a *add) bool { return g.fused[a.loop] == nil || !g.fused[a.loop].parted })
		default:
			details = g.listDetails(s)
		}
		if fields, all := g.usedFields(s.row()); !s.real && !all && len(fields) > 0 {
			var names []string
			for _, f := range fields {
				names = append(names, f.Name())
			}
			details = append(details, "only "+strings.Join(names, ", ")+" would spill")
		}
		v.Detail = strings.Join(details, "; ")
		pl.Variables = append(pl.Variables, v)
	}
	for _, n := range g.nodes {
		if loop, ok := n.(*ast.RangeStmt); ok && g.fused[loop] != nil {
			pl.Loops = append(pl.Loops, g.loopOf(g.fused[loop]))
		}
	}
}

func (g *graph) listDetails(s *slot) (details []string) {
	if d := g.described; d != nil && d.slot == s {
		details = append(details, "it streams into the loop at "+g.at(d.loop.Pos()))
	} else if s.early != nil {
		return []string{"its rows are split as they come, for the loop at " + g.at(s.early.pass.node.Pos())}
	} else if s.eager != "" {
		details = append(details, "it is loaded first, because "+s.eager)
	}
	for _, u := range s.uses {
		switch {
		case !u.chunked():
		case u.drains && (g.described == nil || g.described.loop != u.node):
			details = append(details, "it is freed during the loop at "+g.at(u.node.Pos()))
		case u.collects():
			details = append(details, "it is collected at "+g.at(u.expr.Pos()))
		}
	}
	if s.cut != nil {
		details = append(details, "it is collected before "+g.at(s.cut.Pos())+", because "+s.reason)
	}
	return details
}

func (g *graph) keyOf(adds []*add) string {
	var keys []string
	for _, a := range adds {
		if key := g.text(a.key); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return strings.Join(keys, " or ")
}

func (g *graph) loopOf(f *fusion) *plan.Loop {
	loop := f.pass.node.(*ast.RangeStmt)
	note := "it only splits rows, so each block is split where it is read"
	if f.parted {
		note = "it only splits rows, so each file is split alone"
	}
	return &plan.Loop{
		Pos: g.position(loop.Pos()), End: g.position(loop.End()), Func: g.byNode[loop][0].Frame.Func.Name,
		Mode: plan.Keyed, Source: "elements of " + g.text(loop.X), Notes: []string{note},
		Pieces: []plan.Piece{{Mode: plan.Keyed, State: []string{f.groups.name()}, Key: g.keyOf(f.adds)}},
	}
}
