package explain

import (
	"encoding/json"
	"fmt"
	"os"
)

// A Profile is what a generated program wrote for MAKEPARALLEL_STATS.
type Profile struct {
	Version        int
	Seconds        float64
	OrderedSeconds float64 `json:"ordered_seconds"`
	Stages         []struct {
		Name                        string
		Runs, Rows, Declined, Bytes int64
		Seconds                     float64
		OrderedSeconds              float64 `json:"ordered_seconds"`
	}
	OneThread []oneThread `json:"one_thread"` // nil for a program of release 0.1.0
	Ranks     []struct {
		Rank     int
		Workers  int
		Timeline []span
		Dropped  int `json:"timeline_dropped"`
	}
}

type oneThread struct {
	Stage   string
	Lines   []string
	Seconds float64
}

type span struct {
	Worker      int
	Stage, Kind string
	Start, End  float64
}

// ReadProfile reads the named file.
func ReadProfile(path string) (*Profile, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p := new(Profile)
	if json.Unmarshal(text, p) != nil || p.Version != 1 {
		return nil, fmt.Errorf("%s is not a profile; make one by running the generated program with MAKEPARALLEL_STATS=%s", path, path)
	}
	return p, nil
}

// Means returns the mean time, in nanoseconds, of each stage and task that ran.
func (p *Profile) Means() map[string]float64 {
	means := map[string]float64{}
	for _, s := range p.Stages {
		if s.Runs > 0 {
			means[s.Name] = s.Seconds * 1e9 / float64(s.Runs)
		}
	}
	return means
}
