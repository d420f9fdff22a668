package oracle

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/testing/mutate"
)

var (
	mutants = flag.Uint64("mutants", 60, "how many mutants to try")
	only    = flag.String("only", "", "pass over the mutants whose parent and steps do not match this `regexp`")
)

// parallelLines returns the lines on which the script wants a parallel loop.
func (s *Script) parallelLines() []int {
	var lines []int
	for _, w := range s.Wants {
		if slices.ContainsFunc(w.Modes, func(mode string) bool { return mode != "serial" }) {
			lines = append(lines, w.Line)
		}
	}
	return lines
}

// parents returns the scripts of the corpus that can be mutated, and have a parallel loop to make that worth while.
// A planted float sum would spoil one that is reassociated.
func parents(t *testing.T) []*Script {
	var scripts []*Script
	for name, path := range corpusPaths(t) {
		if s := read(t, path); len(s.Others) == 0 && s.Data == "" && !s.Reassociate && s.parallelLines() != nil {
			s.Name, scripts = name, append(scripts, s)
		}
	}
	return scripts
}

// parentOf picks a random script for one seed in eight, and otherwise one of the corpus. A script's share of the seeds
// is the smaller the more it costs to build. It is chosen by rendezvous hashing, so that a new script takes some
// seeds for itself, and leaves the mutants of the others as they were.
func parentOf(scripts []*Script, seed uint64) *Script {
	if seed%8 == 7 {
		return randomScript(seed)
	}
	score := func(s *Script) float64 {
		sum := sha256.Sum256(fmt.Append(nil, s.Name, " ", seed))
		uniform := float64(binary.BigEndian.Uint32(sum[:])) / (1 << 32)
		return -math.Log(uniform) * float64(len(s.parallelLines()))
	}
	return slices.MinFunc(scripts, func(a, b *Script) int { return cmp.Compare(score(a), score(b)) })
}

func mutantOf(t *testing.T, parent *Script, o mutate.Options) *subject {
	o.Lines = parent.parallelLines()
	mutant, err := mutate.New(parent.Source, o)
	if err != nil {
		t.Errorf("seed %d, from %s: %v", o.Seed, parent.Name, err)
	}
	s := &subject{Script: new(*parent), origin: parent.Name}
	s.Name, s.Source, s.Others, s.Wants = fmt.Sprint("mutant", o.Seed), mutant.Source, mutant.Others, nil
	for _, step := range mutant.Steps {
		s.origin += "; " + step.Name
	}
	// A plant's commit may outweigh the rest of its loop, which the thresholds would then leave serial.
	// But costs are not judged without them.
	s.NoThresholds = o.Seed%3 == 0 && *command == "" && !strings.Contains(s.origin, "costly")
	s.simpler = func() (simpler []*subject) {
		for _, step := range mutant.Steps {
			fewer := o
			fewer.Omit = append(slices.Clip(o.Omit), step.Index)
			simpler = append(simpler, mutantOf(t, parent, fewer))
		}
		return simpler
	}
	return s
}

func TestMutants(t *testing.T) {
	in, scripts := &Inputs{Dir: t.TempDir()}, parents(t)
	wanted, err := regexp.Compile(*only)
	if err != nil {
		t.Fatal(err)
	}
	ends := sweep(t, *firstSeed, *mutants, func(seed uint64) *subject {
		s := mutantOf(t, parentOf(scripts, seed), mutate.Options{Seed: seed})
		if !wanted.MatchString(s.origin) {
			return nil
		}
		s.trials = someTrials(t, in, s.Input, seed, 3)
		return s
	})
	mostlyCompared(t, ends)
}

// Here the second program of each pair is the mutant as it is written. Standard error would show line numbers.
func TestRefactoringsKeepTheMeaning(t *testing.T) {
	in, scripts := &Inputs{Dir: t.TempDir()}, parents(t)
	subjects := make([]*subject, *mutants)
	var pairs []*Pair
	for i := range subjects {
		seed := *firstSeed + uint64(i)
		parent := parentOf(scripts, seed)
		s := mutantOf(t, parent, mutate.Options{Seed: seed, SameMeaning: true})
		s.pair = &Pair{Script: s.Script, serial: parent.asWritten(), parallel: s.asWritten()}
		subjects[i], pairs = s, append(pairs, s.pair)
	}
	b, err := BuildAll(t.TempDir(), Machine{Unoptimised: true}, pairs)
	if err != nil {
		t.Fatal(err)
	}
	changed := 0
	for _, s := range subjects {
		if strings.Contains(s.origin, ";") {
			changed++
		}
		trial := Trial{Input: someTrials(t, in, s.Input, 0, 1)[0].Input}
		var sides [2]outcome
		err := b.Err(s.pair)
		for side := 0; side < 2 && err == nil; side++ {
			sides[side], _, err = b.run(s.Script, b.built[s.pair][side], trial, "", b.ScriptTime)
			delete(sides[side], "stderr")
		}
		if err == nil {
			err = difference(s.Script, trial, sides[0], sides[1])
		}
		if err != nil {
			t.Errorf("%s, from %s: %v\nit is in %s", s.Name, s.origin, err, s.pair.Dir())
		}
	}
	if changed < len(subjects)*9/10 {
		t.Errorf("only %d of %d scripts were changed", changed, len(subjects))
	}
}
