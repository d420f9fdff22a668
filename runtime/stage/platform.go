package stage

import (
	"fmt"
	"os"
	"runtime/debug"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/stats"
)

// Platform holds the values of a platform description. Zero means the default.
type Platform struct {
	Workers int
	Memory  int64  // bound on the process's peak, in bytes
	Scratch string // folder for spilled data; variables are expanded by Configure
	Static  bool   // assign chunks to workers beforehand
}

// Configure sets the defaults that the environment may override. It must come
// before any stage, and returns true so that it can initialise a variable.
func Configure(p Platform) bool {
	settings.Configure(settings.Platform(p))
	applySettings()
	return true
}

// A bad setting is reported before the script has done anything, and the
// statistics file exists even if no stage ever runs.
func init() { applySettings() }

func applySettings() {
	s := settings.Get()
	// Under a guessed limit, a script that needs more would do little but collect.
	if !s.Guessed && os.Getenv("GOMEMLIMIT") == "" {
		// The collector's limit is soft, and leaves out the program's code. Workers
		// overshoot it by what they allocate during a collection, which a small budget feels most.
		reserve := max(s.Memory/8+4<<20, min(s.Memory/3, 64<<20))
		debug.SetMemoryLimit(max(s.Memory-reserve, 16<<20))
	}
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
	stats.Report.Store(file)
}

var ballast struct {
	once  sync.Once
	bytes []byte
}

// relaxCollector makes collections rare while the heap is small. A serial
// script has idle cores to collect on and a stage has none, yet it makes garbage
// many times as fast. Untouched ballast takes no real memory and, unlike a
// higher GOGC, does not multiply the peak of a large heap.
func relaxCollector() {
	ballast.once.Do(func() {
		if s := settings.Get(); os.Getenv("GOGC") == "" {
			ballast.bytes = make([]byte, min(s.Memory/32, int64(s.Cores)<<24))
		}
	})
}
