package compile

import (
	"slices"

	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/expand/substitute"
	"github.com/makeparallel/makeparallel/internal/plan"
)

// keepMaps lets the maps that the stages fill stay in partitions, where the script cannot tell.
func keepMaps(program *stage.Program, pl *plan.Plan) {
	during := func(st *stage.Stage) func(pointsto.Site) bool {
		return func(s pointsto.Site) bool { return st.Iteration.Loop.Holds(program.Facts, s) }
	}
	program.Maps = substitute.NewMaps(program.Facts.Facts, func(s pointsto.Site) bool {
		return slices.ContainsFunc(program.Stages, func(st *stage.Stage) bool { return s.Stmt == st.Iteration.Loop.Stmt || during(st)(s) })
	})
	type filler struct {
		*stage.Piece
		substitute.Fill
		during func(pointsto.Site) bool
	}
	var detached []filler
	for _, st := range program.Stages {
		for _, p := range st.Pieces {
			var fills []substitute.Fill
			for _, t := range p.Tables {
				fills = append(fills, substitute.Fill{Name: st.Iteration.SpellValue(t.Map), Type: t.Map.Typ, Locs: st.Iteration.PointsTo(t.Map)})
			}
			if p.Outgrows = program.Maps.Keep(fills); !p.Outgrows || len(fills) > 1 {
				continue
			}
			if p.Owns = program.Maps.Own(fills[0], st.Iteration.Loop.Sites(), p.Confined); p.Detached && p.Owns == p.Confined {
				detached = append(detached, filler{p, fills[0], during(st)})
			}
		}
	}
	// The rows of all the loops that fill one map can wait in the same logs.
	for _, f := range detached {
		f.Postpones = program.Maps.Postpone(f.Fill, func(s pointsto.Site) bool {
			return slices.ContainsFunc(detached, func(g filler) bool { return slices.Equal(g.Locs, f.Locs) && g.during(s) })
		})
	}
	// Prepare may go on after an isolated stage's loop has ended, and so must not read what is then collected.
	for _, st := range program.Stages {
		st.Isolated = st.Isolated && !program.Maps.Collects(func(s pointsto.Site) bool { return during(st)(s) && !fills(st, s) })
	}
	program.Maps.Report(pl)
}

// fills reports whether the statement at s uses a map that only the stage's keyed pieces do.
func fills(st *stage.Stage, s pointsto.Site) bool {
	points := st.Iteration.Program.Points
	own := points.Own(s)
	return !slices.ContainsFunc(slices.Concat(own.Reads, own.Writes), func(a pointsto.Access) bool {
		return !slices.ContainsFunc(st.Pieces, func(p *stage.Piece) bool {
			return slices.ContainsFunc(p.Tables, func(t stage.Table) bool { return slices.Contains(st.Iteration.PointsTo(t.Map), a.Loc) })
		})
	})
}
