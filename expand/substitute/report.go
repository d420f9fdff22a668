package substitute

import (
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/plan"
)

// report adds the decisions to the plan. Slices that stay small, and maps that are not groups, are left out.
func (g *graph) report(pl *plan.Plan) {
	for _, s := range g.slots {
		if s.object == nil || s.object.Name() == "" || !s.reported || s.real && s.reason == "" {
			continue
		}
		v := plan.Variable{Name: s.name(), Pos: g.Script.Fset.Position(s.object.Pos()), Chunked: !s.real}
		var details []string
		switch {
		case s.real:
			details = []string{s.reason}
		case s.form == library.Groups:
			v.Key = keysOf(s.groups.adds)
			v.Shuffle = slices.ContainsFunc(s.groups.adds, func(a *use) bool { return g.fused[a.node] == nil || !g.fused[a.node].parted })
		default:
			details = g.listDetails(s)
		}
		if fields, all := g.usedFields(s); !s.real && !all && len(fields) > 0 {
			var names []string
			for _, f := range fields {
				names = append(names, f.Name())
			}
			details = append(details, "only "+strings.Join(names, ", ")+" would spill")
		}
		v.Detail = strings.Join(details, "; ")
		pl.Variables = append(pl.Variables, v)
	}
	for _, f := range g.fusions {
		pl.Loops = append(pl.Loops, g.loopOf(f))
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
		case isSort(u):
			details = append(details, "it is sorted within the budget at "+g.at(u.pos))
		case u.collects():
			details = append(details, "it is collected at "+g.at(u.pos))
		}
	}
	if s.cut != nil {
		details = append(details, "it is collected before "+g.at(s.cut.Pos())+", because "+s.reason)
	}
	return details
}

func keysOf(adds []*use) string {
	var keys []string
	for _, a := range adds {
		target, _, _ := partsOf(a)
		if key := text(target.Index); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return strings.Join(keys, " or ")
}

func (g *graph) loopOf(f *fusion) *plan.Loop {
	loop := f.loop
	note := "it only splits rows, so each block is split where it is read"
	if f.parted {
		note = "it only splits rows, so each file is split alone"
	}
	return &plan.Loop{
		Pos: g.Script.Fset.Position(loop.Pos()), End: g.Script.Fset.Position(loop.End()), Func: f.pass.fn.Name,
		Mode: plan.Keyed, Source: "elements of " + text(loop.X), Notes: []string{note},
		Pieces: []plan.Piece{{Mode: plan.Keyed, State: []string{f.groups.name()}, Key: keysOf(f.adds)}},
	}
}
