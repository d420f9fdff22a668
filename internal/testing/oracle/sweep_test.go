package oracle

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/testing/source"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first random script or mutant")
	command   = flag.String("compiler", "", "a makeparallel `command` to try on random scripts and mutants, in place of this source")
	save      = flag.String("save", "", "a `folder` in which to save each random script, mutant or language test that fails")
	shrink    = flag.Bool("shrink", false, "make each of those as small as it can be")
	planOnly  = flag.Bool("planonly", false, "compile them, but neither build nor run them")
	fused     = flag.Bool("fused", false, "build them with GOAMD64=v3, and optimise them")
)

// A subject is a script that nobody has reviewed, on its way through a sweep.
type subject struct {
	*Script
	origin string // how it was made
	trials []Trial
	// simpler, if set, returns subjects that were made in the same way with one step fewer.
	simpler func() []*subject

	pair  *Pair
	trial Trial // the one that failed
	err   error
}

// failed reports whether the compiler is to blame for an error.
func (s *subject) failed() bool {
	_, own := errors.AsType[*ScriptError](s.err)
	return s.err != nil && !own
}

// inParallel calls f for each number below n, on every core.
func inParallel(n int, f func(int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error { f(i); return nil })
	}
	_ = group.Wait() // no call fails
}

// try compiles the subjects, builds those that were changed, and runs each until it fails.
func try(t *testing.T, subjects []*subject) {
	inParallel(len(subjects), func(i int) {
		s := subjects[i]
		s.pair, s.err = Compiler{Command: *command}.Compile(s.Script)
	})
	subjects = slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool { return s.err != nil || !s.pair.Rewritten || *planOnly })
	var pairs []*Pair
	for _, s := range subjects {
		pairs = append(pairs, s.pair)
	}
	m := Machine{Race: *racing, Unoptimised: !*fused}
	if *fused {
		m.Env = []string{"GOAMD64=v3"}
	}
	dir := t.TempDir()
	defer os.RemoveAll(dir)
	b, err := BuildAll(dir, m, pairs)
	if err != nil {
		t.Fatal(err)
	}
	if b.Patience = time.Minute; !*racing {
		b.ScriptTime = 2 * time.Second
	}
	inParallel(len(subjects), func(i int) {
		s := subjects[i]
		s.compare(b)
	})
}

// compare runs the subject's trials until one fails, and then makes sure that the compiler is to blame.
func (s *subject) compare(b *Build) {
	for _, s.trial = range s.trials {
		if s.err = b.Compare(s.pair, s.trial); s.err != nil {
			break
		}
	}
	if !s.failed() || b.Err(s.pair) != nil {
		return
	}
	if _, costly := errors.AsType[*CostError](s.err); costly {
		// Tiny chunks and stages for cheap inner loops may cost any amount, and users get neither.
		s.trial.Settings = []string{"WORKERS=3 CHUNK=2048"}
		if s.NoThresholds || b.Compare(s.pair, s.trial) == nil {
			s.err = &ScriptError{fmt.Errorf("it is too costly to force: %w", s.err)}
		}
	} else if err := b.Steady(s.pair, s.trial); err != nil {
		s.err = err
	}
}

// someTrials picks a clean input and n-1 that may be damaged, and varies the settings with the seed.
func someTrials(t *testing.T, in *Inputs, kind string, seed uint64, n int) []Trial {
	paths, err := in.small(kind)
	if err != nil {
		t.Error(err)
		return nil
	}
	var trials []Trial
	for i := range n {
		k := int(seed%1e6)*n + i
		path := paths[k%len(paths)]
		if i == 0 {
			path = paths[0]
		}
		chunk := []int{97, 1, 700, 33, 4096, 300, 1500}[k%7]
		if kind == "" { // it makes its own rows, and far more than an input has
			chunk += 4096
		}
		budget := []string{" MEMORY=24KiB", "", " MEMORY=160KiB"}
		if kind == "" {
			budget = []string{"", "", ""}
		}
		trials = append(trials, Trial{Input: path, Merged: k%4 == 0, Piped: k%5 == 0, Settings: []string{
			fmt.Sprintf("WORKERS=%d CHUNK=%d", []int{2, 7, 3, 4}[k/n%4], chunk) + budget[k%3],
			fmt.Sprintf("WORKERS=%d CHUNK=%d TEST_DECLINE=%d:%v", []int{4, 1}[k%2], 200+k*37%1500, k, []float64{0.01, 0.05, 0.3}[k/n%3]) + budget[(k+1)%3],
		}})
	}
	return trials
}

var particulars = regexp.MustCompile(`\d+|\(main\.go[^)]*\)`)

// kindOf reduces an error to words that stay the same while its script shrinks.
func kindOf(err error) string {
	text := err.Error()
	for _, kind := range []string{"did not build", "does not compile", "panicked", "no end", "it allocates", "differs"} {
		if strings.Contains(text, kind) {
			return kind
		}
	}
	text, _, _ = strings.Cut(text, "\n")
	return particulars.ReplaceAllString(text, "")
}

// shrunk returns the smallest subject that it can find which fails as s does.
func (s *subject) shrunk(t *testing.T) *subject {
	failsAlike := func(next *subject) bool { return next.failed() && kindOf(next.err) == kindOf(s.err) }
	// The failure may depend on how the workers meet, so its trial is repeated.
	trials := slices.Repeat([]Trial{s.trial}, 2)
	if s.trial.Settings == nil {
		trials = nil
	}
	for s.simpler != nil {
		candidates := s.simpler()
		for _, next := range candidates {
			next.trials = trials
		}
		try(t, candidates)
		i := slices.IndexFunc(candidates, failsAlike)
		if i < 0 {
			break
		}
		s = candidates[i]
	}
	if s.isModule() {
		return s
	}
	source.Shrink(s.Source, func(text string) bool {
		next := &subject{Script: new(*s.Script), origin: s.origin, trials: trials}
		next.Source = text
		if try(t, []*subject{next}); !failsAlike(next) {
			return false
		}
		s = next
		return true
	})
	return s
}

var setting = regexp.MustCompile(`(?m)^//oracle:(input|nothresholds).*\n`)

// saved returns the script as one of the corpus, with what went wrong at its end, where that moves no line.
func (s *subject) saved() *Script {
	script := new(*s.Script)
	story, _, _ := strings.Cut(fmt.Sprintf("%s\n%.1500v", s.origin, s.err), "\nthe generated code is in")
	script.Source = setting.ReplaceAllString(s.Source, "") + "\n// " + strings.ReplaceAll(story, "\n", "\n// ") + "\n\n//oracle:input "
	switch {
	case s.Input == "":
		script.Source += "none\n"
	case s.Stdin:
		script.Source += s.Input + " stdin\n"
	default:
		script.Source += s.Input + " arg\n"
	}
	if s.NoThresholds {
		script.Source += "//oracle:nothresholds\n"
	}
	return script
}

// sweep tries the subjects that are numbered from first, in batches, each of which is linked once. Some may be nil.
// It returns how many came to each end, and logs how far it is, so that a long sweep can be resumed.
func sweep(t *testing.T, first, count uint64, newSubject func(number uint64) *subject) (ends map[string]int) {
	const batch = 100
	ends, reasons := map[string]int{}, map[string]int{}
	for end := first + count; first < end; {
		var subjects []*subject
		for len(subjects) < batch && first < end {
			more := make([]*subject, min(uint64(batch-len(subjects)), end-first))
			inParallel(len(more), func(i int) { more[i] = newSubject(first + uint64(i)) })
			first += uint64(len(more))
			subjects = append(subjects, slices.DeleteFunc(more, func(s *subject) bool { return s == nil })...)
		}
		try(t, subjects)
		for _, s := range subjects {
			switch {
			case s.failed():
				ends["failed"]++
				report(t, s)
			case s.err != nil:
				ends["discarded"]++
				t.Logf("%s is discarded: %.300v", s.Name, s.err)
			case !s.pair.Rewritten:
				ends["unchanged"]++
			default:
				ends["agreed"]++
			}
			if s.err == nil && s.pair.Plan != nil {
				for _, l := range s.pair.Plan.Loops {
					if l.Mode == plan.Serial {
						reasons[fmt.Sprintf("%.70s", particulars.ReplaceAllString(l.Reason, ""))]++
					} else {
						reasons["(parallel: "+string(l.Mode)+")"]++
					}
				}
			}
		}
		t.Logf("done all below %d: %v", first, ends)
	}
	commonest := slices.SortedFunc(maps.Keys(reasons), func(a, b string) int { return reasons[b] - reasons[a] })
	for _, reason := range commonest[:min(len(commonest), 20)] {
		t.Logf("%5d loops: %s", reasons[reason], reason)
	}
	return ends
}

func report(t *testing.T, s *subject) {
	t.Errorf("%s, from %s:\n%.1500v", s.Name, s.origin, s.err)
	if *shrink {
		if s = s.shrunk(t); *save == "" {
			t.Logf("%s, shrunk:\n%s", s.Name, s.saved().Source)
		}
	}
	if *save != "" {
		if err := s.saved().Write(filepath.Join(*save, s.Name)); err != nil {
			t.Error(err)
		}
	}
}

// mostlyCompared fails a sweep that has passed by trying little.
func mostlyCompared(t *testing.T, ends map[string]int) {
	compared, rest := ends["agreed"]+ends["failed"], ends["unchanged"]+ends["discarded"]
	if compared+rest >= 20 && compared < rest {
		t.Errorf("too few scripts were changed and compared: %v", ends)
	}
}
