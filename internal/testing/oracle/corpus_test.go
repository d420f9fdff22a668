package oracle

import (
	"flag"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
)

var (
	full   = flag.Bool("full", false, "run every input with every setting")
	racing = flag.Bool("racing", false, "build the corpus with the race detector")
	corpus = flag.String("corpus", "../../../testdata/corpus", "the folder that holds the scripts, at any depth")
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(400) // the compiler makes much garbage and keeps little
	os.Exit(m.Run())
}

// corpusPaths yields each script's name, such as scripts/weather, and its path.
func corpusPaths(t *testing.T) iter.Seq2[string, string] {
	paths, err := Find(*corpus)
	if len(paths) == 0 {
		t.Fatal("the corpus is empty: ", err)
	}
	return func(yield func(name, path string) bool) {
		for _, path := range paths {
			name, _ := filepath.Rel(*corpus, path) // it was found there
			if !yield(strings.TrimSuffix(filepath.ToSlash(name), ".go"), path) {
				return
			}
		}
	}
}

func read(t *testing.T, path string) *Script {
	s, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// eachScript runs check on every script that -run selects and keep accepts, after building them all at once.
func eachScript(t *testing.T, m Machine, keep func(*Script) bool, check func(*testing.T, *Build, *Pair)) {
	var pairs []*Pair
	dir := t.TempDir()
	build := sync.OnceValues(func() (*Build, error) { return BuildAll(dir, m, pairs) })
	for name, path := range corpusPaths(t) {
		s := read(t, path)
		if !keep(s) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			pair, err := Compile(s)
			if err != nil {
				t.Fatal(err)
			}
			pairs = append(pairs, pair)
			t.Parallel() // waits until every script is compiled
			b, err := build()
			if err != nil {
				t.Fatal(err)
			}
			check(t, b, pair)
		})
	}
}

// compare runs the first few of a pair's trials, or all if few is 0.
func compare(t *testing.T, in *Inputs, b *Build, p *Pair, few int) {
	trials, err := in.Trials(p.Script, *full)
	if err != nil {
		t.Fatal(err)
	}
	if !p.Rewritten || testing.Short() {
		few = 1
	}
	if few > 0 {
		trials = trials[:few]
	}
	for _, trial := range trials {
		if err := b.Compare(p, trial); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCorpus(t *testing.T) {
	in := &Inputs{Dir: t.TempDir()}
	m, few := Machine{Name: "host"}, 0
	if *racing {
		m = Machine{Name: "race", Race: true}
		if !*full {
			few = 2
		}
	}
	eachScript(t, m, func(*Script) bool { return true }, func(t *testing.T, b *Build, p *Pair) {
		if err := p.CheckPlan(p.Plan); err != nil {
			t.Error(err)
		}
		compare(t, in, b, p, few)
	})
}

func floats(t *testing.T, m Machine) {
	if testing.Short() {
		t.Skip("builds the standard library for another processor")
	}
	in := &Inputs{Dir: t.TempDir()}
	eachScript(t, m, func(s *Script) bool { return s.Floats }, func(t *testing.T, b *Build, p *Pair) { compare(t, in, b, p, 1) })
}

func TestFloatsAMD64v3(t *testing.T) {
	if cpu, _ := os.ReadFile("/proc/cpuinfo"); runtime.GOARCH != "amd64" || !strings.Contains(string(cpu), " avx2 ") {
		t.Skip("needs Linux on a processor with AVX2")
	}
	floats(t, Machine{Name: "v3", Env: []string{"GOAMD64=v3"}})
}

func TestFloatsARM64(t *testing.T) {
	if _, err := exec.LookPath("qemu-aarch64"); err != nil {
		t.Skip("needs qemu-aarch64, from Debian's qemu-user")
	}
	floats(t, Machine{Name: "arm64", Env: []string{"GOARCH=arm64", "CGO_ENABLED=0"}, Emulator: "qemu-aarch64"})
}

// The pems script links most of the runtime.
func TestCrossCompile(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the standard library for other systems")
	}
	s, err := Read(filepath.Join(*corpus, "scripts", "pems.go"))
	if err != nil {
		t.Fatal(err)
	}
	pair, err := Compile(s)
	if err != nil {
		t.Fatal(err)
	}
	for _, target := range []string{"darwin/arm64", "windows/amd64"} {
		system, arch, _ := strings.Cut(target, "/")
		b, err := BuildAll(t.TempDir(), Machine{Name: system, Env: []string{"GOOS=" + system, "GOARCH=" + arch}}, []*Pair{pair})
		if err != nil {
			t.Fatal(err)
		}
		if err := b.Err(pair); err != nil {
			t.Errorf("%s: %v", target, err)
		}
	}
}
