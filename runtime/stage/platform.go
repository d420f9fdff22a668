package stage

import (
	"fmt"
	"os"

	"github.com/makeparallel/makeparallel/runtime/internal/heap"
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

// Platform holds the values of a platform description. Zero means the default.
type Platform struct {
	Workers int
	Memory  int64  // bound on the process's peak, in bytes
	Scratch string // folder for spilled data; variables are expanded by Configure
	Static  bool   // assign chunks to workers beforehand
	Stripe  int64  // the unit in which ranks write to a file, in bytes
}

// Configure sets the defaults that the environment may override. It must come
// before any stage, and returns true so that it can initialise a variable.
func Configure(p Platform) bool {
	settings.Configure(settings.Platform(p))
	applySettings()
	return true
}

func applySettings() {
	s := settings.Get()
	heap.Limit()
	if old := stats.Report.Swap(nil); old != nil {
		old.Close()
	}
	if s.Stats == "" {
		return
	}
	file, err := stats.Create(s.Stats, s.Workers)
	if err != nil {
		fmt.Fprintf(os.Stderr, "makeparallel: MAKEPARALLEL_STATS: %v; name a regular file that can be written\n", err)
		os.Exit(2)
	}
	file.Watch(sharing)
	stats.Report.Store(file)
}
