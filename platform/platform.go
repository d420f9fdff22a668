// Package platform reads platform descriptions: the YAML files that say how much of a machine a
// generated program may use. docs/platform.md is the reference, and schema.json says the same to editors.
package platform

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/internal/yamlcheck"
)

// A Description gives a generated program's defaults, which its environment may override.
// A zero field leaves the choice to the running program.
type Description struct {
	Workers int
	Memory  int64  // bound on the peak, in bytes
	Scratch string // folder for spilled data, with its ${VARIABLES} unexpanded
	Static  bool   // chunks are assigned to workers beforehand, not from a queue

	MPI     bool   // the engine; if set, the values above are for each rank
	Library string // "openmpi" or "mpich"
	Ranks   int    // that makeparallel run starts without Slurm
	Stripe  int64  // the unit in which ranks write to a file, in bytes
	Slurm   Slurm
}

// Load reads and checks the description in the named file.
func Load(path string) (*Description, error) {
	doc, err := yamlcheck.Read(path)
	if err != nil {
		return nil, err
	}
	d := new(Description)
	doc.Root().Fields(d.keys())
	if d.Ranks > 0 && d.Slurm.Nodes > 0 {
		doc.Root().Errorf("both ranks and slurm are given; under Slurm each node runs one rank, so remove ranks")
	}
	if err := doc.Err(); err != nil {
		return nil, err
	}
	return d, nil
}

const (
	maxWorkers = 4096
	minMemory  = 1 << 20
)

func (d *Description) keys() map[string]func(yamlcheck.Value) {
	return map[string]func(yamlcheck.Value){
		"engine":     func(v yamlcheck.Value) { d.MPI = v.OneOf("local", "mpi") == "mpi" },
		"mpi":        func(v yamlcheck.Value) { d.Library = v.OneOf("openmpi", "mpich") },
		"ranks":      func(v yamlcheck.Value) { d.Ranks = v.Int(1, maxRanks) },
		"workers":    func(v yamlcheck.Value) { d.Workers = v.Int(1, maxWorkers) },
		"memory":     func(v yamlcheck.Value) { d.Memory = size(v) },
		"stripe":     func(v yamlcheck.Value) { d.Stripe = stripe(v) },
		"scratch":    func(v yamlcheck.Value) { d.Scratch = v.Text() },
		"assignment": func(v yamlcheck.Value) { d.Static = v.OneOf("dynamic", "static") == "static" },
		"slurm": func(v yamlcheck.Value) {
			d.Slurm.Nodes = 1
			v.Fields(d.Slurm.keys())
		},
	}
}

var sizeSyntax = regexp.MustCompile(`^([0-9]+(?:\.[0-9]+)?) ?([KMGTkmgt](?:[iI]?[Bb])?|[Bb])?$`)

var units = map[string]float64{
	"": 1, "b": 1,
	"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
}

// bytesIn returns the size that a value spells, or 0.
func bytesIn(v yamlcheck.Value) int64 {
	if !v.IsMap() && !v.IsList() && !v.IsNull() {
		if m := sizeSyntax.FindStringSubmatch(v.Text()); m != nil {
			n, _ := strconv.ParseFloat(m[1], 64)
			if n *= units[strings.ToLower(m[2])]; n < 1<<62 {
				return int64(n)
			}
		}
	}
	return 0
}

func size(v yamlcheck.Value) int64 {
	n := bytesIn(v)
	if n < minMemory {
		v.Want("a size of at least 1MiB, such as 512MiB or 48GiB")
	}
	return n
}

func stripe(v yamlcheck.Value) int64 {
	n := bytesIn(v)
	if n == 0 || n%(4<<10) != 0 || n > 1<<30 {
		v.Want("a multiple of 4KiB, up to 1GiB, such as 1MiB")
	}
	return n
}
