package compile

import (
	"github.com/makeparallel/makeparallel/internal/loader"
	"github.com/makeparallel/makeparallel/internal/script"
)

// loadDescribed is the first phase: it gives described variables their reading code.
func loadDescribed(p *script.Program, o Options) (*script.Program, []loader.Source, error) {
	if o.Data == nil {
		return p, nil, nil
	}
	return loader.Rewrite(p, o.Data, o.Serial)
}
