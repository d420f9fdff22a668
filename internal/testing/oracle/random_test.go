package oracle

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/testing/random"
)

var (
	programs  = flag.Uint64("programs", 30, "how many random scripts to try")
	firstSeed = flag.Uint64("seed", 0, "the first random script's seed")
	shrink    = flag.Bool("shrink", false, "print each failing random script, made as small as it can be")
	planOnly  = flag.Bool("planonly", false, "compile the random scripts, but neither build nor run them")
	fused     = flag.Bool("fused", false, "build the random scripts with GOAMD64=v3, and optimise them")
)

// A subject is one random script on its way through the test.
type subject struct {
	seed  uint64
	pair  *Pair
	trial Trial // the one that failed
	err   error
	*Script
}

func (s *subject) compile() { s.pair, s.err = Compile(s.Script) }

// trials picks one clean input and three damaged ones, and varies the settings with the seed.
func (s *subject) trials(in *Inputs) ([]Trial, error) {
	paths, err := in.small(s.Input)
	var trials []Trial
	for i := 0; i < 4 && err == nil; i++ {
		n := int(s.seed%1e6)*4 + i
		trials = append(trials, Trial{Input: paths[n%len(paths)], Merged: n%3 == 0, Piped: n%5 == 0, Settings: []string{
			fmt.Sprintf("WORKERS=%d CHUNK=%d", []int{2, 7, 3}[n%3], []int{97, 1, 700, 33, 4096}[n%5]),
			fmt.Sprintf("WORKERS=%d CHUNK=%d TEST_DECLINE=%d:%v", []int{4, 1}[n%2], 200+n%1500, n, []float64{0.01, 0.05, 0.3}[n%3]),
		}})
	}
	return trials, err
}

func machine() Machine {
	m := Machine{Race: *racing}
	if *fused {
		m.Env = append(m.Env, "GOAMD64=v3")
	}
	m.Unoptimised = !*fused
	return m
}

// tryAll builds the subjects that compiled and were changed, and runs each until it fails.
func tryAll(t *testing.T, subjects []*subject, patience time.Duration, trials func(*subject) ([]Trial, error)) {
	subjects = slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool { return s.err != nil || !s.pair.Rewritten })
	if len(subjects) == 0 || *planOnly {
		return
	}
	var pairs []*Pair
	for _, s := range subjects {
		pairs = append(pairs, s.pair)
	}
	dir := t.TempDir()
	defer os.RemoveAll(dir)
	b, err := BuildAll(dir, machine(), pairs)
	if err != nil {
		t.Fatal(err)
	}
	b.Patience = patience
	var group errgroup.Group
	group.SetLimit(2)
	for _, s := range subjects {
		group.Go(func() error {
			all, err := trials(s)
			for i := 0; i < len(all) && s.err == nil; i++ {
				s.trial, s.err = all[i], b.Compare(s.pair, all[i])
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

var particulars = regexp.MustCompile(`\d+|\(main\.go[^)]*\)`)

// kindOf reduces an error to words that stay the same while its script shrinks.
func kindOf(err error) string {
	text := err.Error()
	for _, kind := range []string{"serial: no end", "serial: it", "did not build", "no end", "differs", "panicked"} {
		if strings.Contains(text, kind) {
			return kind
		}
	}
	text, _, _ = strings.Cut(text, "\n")
	return particulars.ReplaceAllString(text, "")
}

func (s *subject) shrunk(t *testing.T) string {
	var last error
	source := random.Shrink(s.Source, func(source string) bool {
		next := &subject{Script: &Script{Source: source, Input: s.Input, Stdin: true}}
		if next.compile(); s.trial.Input != "" {
			tryAll(t, []*subject{next}, 2*time.Second, func(*subject) ([]Trial, error) { return []Trial{s.trial}, nil })
		}
		same := next.err != nil && kindOf(next.err) == kindOf(s.err)
		if same {
			last = next.err
		}
		return same
	})
	return fmt.Sprintf("%.1500v\n\n%s\n//oracle:input %s stdin\n", last, source, s.Input)
}

func TestRandom(t *testing.T) {
	const batch = 40
	in := &Inputs{Dir: t.TempDir()}
	modes, reasons := map[string]int{}, map[string]int{}
	for seed, end := *firstSeed, *firstSeed+*programs; seed < end; {
		var subjects []*subject
		for ; seed < end && len(subjects) < batch; seed++ {
			made := random.New(seed)
			s := &subject{seed: seed, Script: &Script{Source: made.Source, Input: "random-" + string(made.Format), Stdin: true}}
			s.compile()
			subjects = append(subjects, s)
		}
		tryAll(t, subjects, 30*time.Second, func(s *subject) ([]Trial, error) { return s.trials(in) })
		for _, s := range subjects {
			if s.err != nil {
				t.Errorf("seed %d: %.1500v", s.seed, s.err)
				if *shrink {
					t.Logf("seed %d, shrunk: %s", s.seed, s.shrunk(t))
				}
				continue
			}
			if slices.ContainsFunc(s.pair.Plan.Loops, func(l *plan.Loop) bool { return l.Mode != plan.Serial }) {
				modes["(scripts with a parallel loop)"]++
			}
			for _, l := range s.pair.Plan.Loops {
				if modes[string(l.Mode)]++; l.Mode == plan.Serial {
					reasons[fmt.Sprintf("%.70s", particulars.ReplaceAllString(l.Reason, ""))]++
				}
			}
		}
	}
	t.Logf("loops by mode in %d scripts: %v", *programs, modes)
	commonest := slices.SortedFunc(maps.Keys(reasons), func(a, b string) int { return reasons[b] - reasons[a] })
	for _, reason := range commonest[:min(len(commonest), 25)] {
		t.Logf("%5d serial: %s", reasons[reason], reason)
	}
}
