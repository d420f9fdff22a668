package random

import (
	"flag"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/internal/testing/source"
)

var valid = flag.Uint64("valid", 60, "how many seeds TestScriptsAreValid tries")

// New panics on an invalid script.
func TestScriptsAreValid(t *testing.T) {
	for seed := range *valid {
		if first, again := New(seed), New(seed); first != again {
			t.Fatalf("seed %d gives two scripts", seed)
		}
	}
}

func TestShrink(t *testing.T) {
	const kept = "for "
	small := source.Shrink(New(1).Source, func(text string) bool { return strings.Contains(text, kept) })
	if _, err := script.Parse(map[string]string{"main.go": small}); err != nil || !strings.Contains(small, kept) || strings.Count(small, "\n") > 30 {
		t.Errorf("shrunk to (%v):\n%s", err, small)
	}
}
