package mutate

import (
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/testing/source"
)

var draws = flag.Uint64("draws", 25, "how often TestPlantsCompile draws each plant")

func parent(t *testing.T) string {
	text, err := os.ReadFile("../../../testdata/corpus/hazards/alias/two_names_for_a_map.go")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// A step that does not compile is dropped in silence, so a mistake in a template would only make the mutants tamer.
func TestPlantsCompile(t *testing.T) {
	parser, done := source.Parser()
	defer done()
	for _, mu := range plants {
		for seed := range *draws {
			m := &mutator{parser: parser}
			m.reseed(seed, 0)
			if err := m.load(parent(t)); err != nil || !m.chooseFocus(nil) {
				t.Fatal("the parent has no focus: ", err)
			}
			if err := m.load(source.Apply(m.file, mu.edit(m)...)); err != nil {
				t.Errorf("%s %q, seed %d: %v", mu.name, m.parts, seed, err)
			}
		}
	}
}

// Package oracle checks that refactorings keep the meaning.
func TestEveryMutationApplies(t *testing.T) {
	var steps strings.Builder
	text := strings.Replace(parent(t), "total += table[value] * len(name)", "total = total + table[value]*len(name)", 1)
	for seed := range uint64(300) {
		mutant, err := New(text, Options{Seed: seed})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for _, step := range mutant.Steps {
			steps.WriteString(step.Name + "\n")
		}
		if seed < 20 {
			if again, _ := New(text, Options{Seed: seed}); !reflect.DeepEqual(mutant, again) {
				t.Errorf("seed %d gives two mutants", seed)
			}
		}
	}
	for _, list := range [][]mutation{plants, refactorings, {repetition, furtherPass, export}} {
		for _, mu := range list {
			if !strings.Contains(steps.String(), mu.name) {
				t.Errorf("no mutant has the step %q", mu.name)
			}
		}
	}
}
