package compile

import (
	"github.com/makeparallel/makeparallel/datadesc/readergen"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// described is the first phase: it gives described variables their reading code.
func described(p *script.Program, o Options, pl *plan.Plan) (*script.Program, []readergen.Source, error) {
	if o.Data == nil {
		return p, nil, nil
	}
	p, sources, err := readergen.Rewrite(p, o.Data, o.Serial || o.KeepTypes)
	for _, s := range sources {
		pl.Sources = append(pl.Sources, plan.Source{
			Name: s.Name, Pos: s.Pos, Format: s.Format, Converted: s.Converted, Columns: s.Columns, SplitBy: s.SplitBy,
		})
		for _, note := range s.Notes {
			pl.Notes = append(pl.Notes, plan.Note{Pos: s.Pos, Text: s.Name + ": " + note})
		}
	}
	return p, sources, err
}
