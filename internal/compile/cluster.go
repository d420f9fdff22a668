package compile

import (
	"strings"

	"github.com/makeparallel/makeparallel/internal/loader"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/internal/travel"
)

// deployed is the last phase: it fits the program to its platform.
func deployed(p *script.Program, sources []loader.Source, o Options, pl *plan.Plan) (*script.Program, error) {
	if o.OnCluster() {
		return travel.Rewrite(p, sources, strings.Join(defaults(o.Platform), ", "), pl)
	}
	return configured(p, o.Platform)
}
