package compile

import (
	"strings"

	"github.com/makeparallel/makeparallel/codegen/distribute"
	"github.com/makeparallel/makeparallel/datadesc/readergen"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// deployed is the last phase: it fits the program to its platform.
func deployed(p *script.Program, sources []readergen.Source, o Options, pl *plan.Plan) (*script.Program, error) {
	if o.OnCluster() {
		return distribute.Rewrite(p, sources, strings.Join(defaults(o.Platform), ", "), pl)
	}
	return configured(p, o.Platform)
}
