package platform

import (
	"regexp"
	"time"

	"github.com/makeparallel/makeparallel/internal/yamlcheck"
)

// Slurm is what to ask of the scheduler. Each node runs one rank.
// A zero field leaves the choice to the cluster.
type Slurm struct {
	Nodes              int // at least 1, if the description mentions Slurm
	Cores              int // of each node
	Memory             int64
	Time               time.Duration
	Partition, Account string // fit to stand in an #SBATCH line, which has no safe quoting
}

const maxRanks = 1 << 16

func (s *Slurm) keys() map[string]func(yamlcheck.Value) {
	return map[string]func(yamlcheck.Value){
		"nodes":     func(v yamlcheck.Value) { s.Nodes = v.Int(1, maxRanks) },
		"cores":     func(v yamlcheck.Value) { s.Cores = v.Int(1, maxWorkers) },
		"memory":    func(v yamlcheck.Value) { s.Memory = size(v) },
		"time":      func(v yamlcheck.Value) { s.Time = duration(v) },
		"partition": func(v yamlcheck.Value) { s.Partition = name(v) },
		"account":   func(v yamlcheck.Value) { s.Account = name(v) },
	}
}

var (
	nameSyntax  = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.,@+-]*$`)
	clockSyntax = regexp.MustCompile(`^(?:([0-9]{1,4})-)?([0-9]{1,4}):([0-5][0-9]):([0-5][0-9])$`)
)

func name(v yamlcheck.Value) string {
	if v.IsMap() || v.IsList() || v.IsNull() || !nameSyntax.MatchString(v.Text()) {
		v.Want("a name of letters, digits and _ . , @ + -")
		return ""
	}
	return v.Text()
}

// duration refuses Slurm's shorter forms, in which 2:30 is two and a half minutes.
func duration(v yamlcheck.Value) time.Duration {
	if !v.IsMap() && !v.IsList() && !v.IsNull() {
		d, _ := time.ParseDuration(v.Text())
		if m := clockSyntax.FindStringSubmatch(v.Text()); m != nil {
			days, _ := time.ParseDuration("0" + m[1] + "h")
			d, _ = time.ParseDuration(m[2] + "h" + m[3] + "m" + m[4] + "s")
			d += 24 * days
		}
		if d >= time.Second {
			return d
		}
	}
	v.Want("a time limit such as 90m, 2h30m, 02:30:00 or 1-12:00:00")
	return 0
}
