package oracle

import (
	"flag"
	"fmt"
	"testing"

	"github.com/makeparallel/makeparallel/internal/testing/random"
)

var programs = flag.Uint64("programs", 30, "how many random scripts to try")

func randomScript(seed uint64) *Script {
	made := random.New(seed)
	return &Script{Name: fmt.Sprint("random", seed), Source: made.Source, Input: "random-" + string(made.Format), Stdin: true}
}

func TestRandom(t *testing.T) {
	in := &Inputs{Dir: t.TempDir()}
	ends := sweep(t, *firstSeed, *programs, func(seed uint64) *subject {
		s := randomScript(seed)
		return &subject{Script: s, origin: fmt.Sprint("seed ", seed), trials: someTrials(t, in, s.Input, seed, 4)}
	})
	mostlyCompared(t, ends)
	if ends["discarded"] > 0 {
		t.Error("package random promises scripts that end, and that behave the same on every run")
	}
}
