// Package settings decides how a generated program uses the machine, from the
// environment, the platform description and the machine's limits, in that order.
package settings

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// Settings are fixed for the life of the process, and must not be modified.
type Settings struct {
	Workers  int    // goroutines that may work at once, the script's included
	Cores    int    // how many of the workers can really run at once
	Memory   int64  // bound on the process's peak, in bytes
	Guessed  bool   // Memory was not given, and the machine's size is unknown
	Scratch  string // folder for spilled data
	Static   bool   // assign chunks to workers beforehand
	Stripe   int64  // the unit in which ranks write to a file, or 0 for its file system's
	Chunk    int    // forced chunk size in bytes; if not 0, take no small-input short cut
	Stats    string // path of the statistics file, or ""
	Progress bool   // a progress line is allowed, if standard error is a terminal

	// The share of rows to decline at random, for testing.
	DeclineSeed uint64
	DeclineRate float64
}

// Platform holds the platform description's values. Zero means not given.
type Platform struct {
	Workers int
	Memory  int64
	Scratch string
	Static  bool
	Stripe  int64
}

const maxWorkers = 4096

// workerMemory is the part of the budget that each worker needs. It has a chunk
// in hand and another on its way, a share of each group's and key's partitions,
// its own caches in the allocator, and what it allocates during a collection.
const workerMemory = 16 << 20

// processorOverhead is what Go takes for each processor that it starts with, and
// never gives back. With hundreds of them, that is a part of the budget.
const processorOverhead = 32 << 10

var (
	current atomic.Pointer[Settings]
	machine = sync.OnceValue(func() limits {
		l := machineLimits(os.DirFS("/"))
		l.processors = runtime.GOMAXPROCS(0)
		return l
	})
)

// Forced mirrors Get().Chunk != 0, for callers that must be inlined.
var Forced atomic.Bool

func install(s *Settings) {
	current.Store(s)
	Forced.Store(s.Chunk != 0)
}

// Get returns the settings. A bad value ends the process with a message.
func Get() *Settings {
	if s := current.Load(); s != nil {
		return s
	}
	Configure(Platform{})
	return current.Load()
}

// Configure settles the settings with p's values as defaults.
func Configure(p Platform) { install(mustResolve(p)) }

// Override changes the settings until restore is called. It is for tests:
//
//	defer settings.Override(func(s *settings.Settings) { s.Chunk = 1 })()
func Override(change func(*Settings)) (restore func()) {
	old := Get()
	changed := *old
	change(&changed)
	install(&changed)
	return func() { install(old) }
}

func mustResolve(p Platform) *Settings {
	s, err := resolve(p, os.LookupEnv, machine())
	if err != nil {
		fmt.Fprintln(os.Stderr, "makeparallel:", err)
		os.Exit(2)
	}
	return s
}

func resolve(p Platform, lookup func(string) (string, bool), machine limits) (*Settings, error) {
	cores := runtime.GOMAXPROCS(0)
	if machine.cores > 0 {
		cores = min(cores, machine.cores)
	}
	if share.Cores > 0 {
		cores, machine.memory = share.Cores, share.Memory
	}
	s := &Settings{Workers: cores, Static: p.Static, Stripe: p.Stripe, Progress: true}
	if p.Workers > 0 {
		s.Workers = min(p.Workers, maxWorkers)
	}
	if p.Memory > 0 {
		s.Memory = p.Memory
	}
	s.Scratch = expand(p.Scratch, lookup)
	for _, v := range variables {
		text, _ := lookup(v.name)
		if text != "" && !v.set(s, text) {
			return nil, fmt.Errorf("%s=%q: want %s", v.name, text, v.want)
		}
	}
	if s.Memory == 0 {
		s.Memory, s.Guessed = machine.budget(), machine.memory == 0
	}
	if s.Scratch == "" {
		s.Scratch = os.TempDir()
	}
	s.Memory -= min(share.Library, s.Memory/4)
	if share.Silent {
		s.Stats, s.Progress = "", false
	}
	if machine.processors > 64 {
		s.Memory -= min(int64(machine.processors)*processorOverhead, s.Memory/2)
	}
	if s.Chunk == 0 { // Tests want many workers, even in a few kilobytes.
		s.Workers = int(min(int64(s.Workers), max(s.Memory/workerMemory, 2)))
	}
	s.Cores = min(s.Workers, cores)
	return s, nil
}

var variables = []struct {
	name, want string
	set        func(s *Settings, text string) bool
}{
	{"MAKEPARALLEL_WORKERS", "a whole number from 1 to 4096", func(s *Settings, text string) bool {
		n, err := strconv.Atoi(text)
		s.Workers = n
		return err == nil && 1 <= n && n <= maxWorkers
	}},
	{"MAKEPARALLEL_MEMORY", "a positive size, such as 512MiB or 48GiB", func(s *Settings, text string) (ok bool) {
		s.Memory, ok = parseSize(text)
		return ok
	}},
	{"MAKEPARALLEL_CHUNK", "a positive size, such as 4096 or 1MiB", func(s *Settings, text string) bool {
		n, ok := parseSize(text)
		s.Chunk = int(min(n, 1<<30)) // rows are numbered in 32 bits
		return ok
	}},
	{"MAKEPARALLEL_SCRATCH", "a folder", func(s *Settings, text string) bool {
		s.Scratch = text
		return true
	}},
	{"MAKEPARALLEL_STATS", "a file's path", func(s *Settings, text string) bool {
		s.Stats = text
		return true
	}},
	{"MAKEPARALLEL_PROGRESS", "1 or 0 (or on, off, true, false)", func(s *Settings, text string) bool {
		switch strings.ToLower(text) {
		case "1", "on", "true":
			s.Progress = true
		case "0", "off", "false":
			s.Progress = false
		default:
			return false
		}
		return true
	}},
	{"MAKEPARALLEL_TEST_DECLINE", "seed:rate with a rate from 0 to 1, such as 7:0.05", func(s *Settings, text string) bool {
		seed, rate, _ := strings.Cut(text, ":")
		var seedErr, rateErr error
		s.DeclineSeed, seedErr = strconv.ParseUint(seed, 10, 64)
		s.DeclineRate, rateErr = strconv.ParseFloat(rate, 64)
		return seedErr == nil && rateErr == nil && 0 <= s.DeclineRate && s.DeclineRate <= 1
	}},
}

// parseSize reads a positive number of bytes with an optional unit.
func parseSize(text string) (int64, bool) {
	digits := strings.TrimRight(text, "BKMGTbkmgtiI ")
	var scale float64
	switch strings.ToLower(strings.TrimSpace(text[len(digits):])) {
	case "", "b":
		scale = 1
	case "k", "kib":
		scale = 1 << 10
	case "m", "mib":
		scale = 1 << 20
	case "g", "gib":
		scale = 1 << 30
	case "t", "tib":
		scale = 1 << 40
	case "kb":
		scale = 1e3
	case "mb":
		scale = 1e6
	case "gb":
		scale = 1e9
	case "tb":
		scale = 1e12
	}
	n, err := strconv.ParseFloat(digits, 64)
	size := n * scale
	if err != nil || math.IsNaN(size) || size < 1 {
		return 0, false
	}
	return int64(min(size, 1<<62)), true
}

// expand replaces $NAME, ${NAME} and ${NAME:-default}. If a variable without a
// default is unset the result is empty, as the rest would name another folder.
func expand(path string, lookup func(string) (string, bool)) string {
	complete := true
	path = os.Expand(path, func(name string) string {
		name, fallback, hasFallback := strings.Cut(name, ":-")
		if value, _ := lookup(name); value != "" {
			return value
		}
		complete = complete && hasFallback
		return fallback
	})
	if !complete {
		return ""
	}
	return path
}
