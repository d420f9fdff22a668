package compile

import (
	"go/token"

	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/datadesc/readergen"
	"github.com/makeparallel/makeparallel/expand/substitute"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// chunked is the second phase: it gives large slices and maps of groups their chunked types.
func chunked(p *script.Program, sources []readergen.Source, o Options, pl *plan.Plan) (*script.Program, error) {
	if o.KeepTypes {
		return p, nil
	}
	directives, err := directive.Find(p)
	if err != nil {
		return nil, err
	}
	serial := func(pos token.Pos) bool { return directives.Covers(directive.Serial, pos) }
	return substitute.Rewrite(p, substitute.Options{Sources: sources, Untouched: serial, Cluster: o.OnCluster()}, pl), nil
}
