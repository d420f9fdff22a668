package oracle

import (
	"errors"
	"runtime"
	"strings"
	"testing"
)

// forged returns a pair whose generated program is some other script.
func forged(t *testing.T, serial, parallel string) *Pair {
	var pairs [2]*Pair
	for i, source := range []string{serial, parallel} {
		var err error
		if pairs[i], err = Compile(&Script{Source: source}); err != nil {
			t.Fatal(err)
		}
	}
	pairs[0].parallel = pairs[1].serial
	return pairs[0]
}

var once = Trial{Settings: []string{""}}

// The oracle is worth only as much as its eye for differences.
func TestDifferencesAreSeen(t *testing.T) {
	const start = "package main\nimport \"os\"\nvar kept [][]byte\nfunc main() {\nos.Stdout.WriteString(\"a\")\n"
	faults := map[string]string{
		"stdout":           `os.Stdout.WriteString("b")`,
		"stderr":           `os.Stderr.WriteString("b")`,
		"exit status":      `os.Exit(3)`,
		"file out":         `os.WriteFile("out", nil, 0o666)`,
		"MiB in all":       `for range 1000 { kept = [][]byte{make([]byte, 1<<20)} }`,
		"it did not build": `_ = 1`,
	}
	if runtime.GOOS == "linux" {
		faults["processor time"], faults["address space"] = `for {}`, `kept = append(kept, make([]byte, 6<<30))`
	}
	pairs := map[string]*Pair{}
	var all []*Pair
	for part, fault := range faults {
		pairs[part] = forged(t, start+"}", start+fault+"}")
		all = append(all, pairs[part])
	}
	pairs["it did not build"].parallel.files["more.go"] = []byte("package main\nvar _ = undeclared")
	const churn = start + "for range 200 { kept = append(kept, make([]byte, 1<<20))"
	pairs["a heap of"] = forged(t, churn+"; kept = nil }}", churn+"}}")
	same := forged(t, start+"}", start+"}")
	b, err := BuildAll(t.TempDir(), Machine{}, append(all, pairs["a heap of"], same))
	if err != nil {
		t.Fatal(err)
	}
	if err := b.Compare(same, once); err != nil {
		t.Error(err)
	}
	for part, pair := range pairs {
		if err := b.Compare(pair, once); err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("want %q, got: %v", part, err)
		}
	}
}

func TestOnlyTheChosenProgramStarts(t *testing.T) {
	pairs := map[string]*Pair{}
	var all []*Pair
	for _, name := range []string{"one", "two", "three"} {
		source := strings.ReplaceAll(`package main
			var _ = func() int { print("var NAME "); return 0 }()
			func init() { print("init NAME ") }
			func main() { print("main NAME") }`, "NAME", name)
		pairs[name] = forged(t, source, source)
		all = append(all, pairs[name])
	}
	unsteady := forged(t, "package main\nimport \"os\"\nfunc main() { print(os.Getpid()) }", "package main\nfunc main() {}")
	b, err := BuildAll(t.TempDir(), Machine{}, append(all, unsteady))
	if err != nil {
		t.Fatal(err)
	}
	for name, pair := range pairs {
		got, _, err := b.run(pair.Script, b.built[pair][0], once, "", b.ScriptTime)
		if want := strings.ReplaceAll("var NAME init NAME main NAME", "NAME", name); err != nil || got["stderr"] != want {
			t.Errorf("got %q (%v), want %q", got["stderr"], err, want)
		}
	}
	if err := b.Steady(pairs["one"], once); err != nil {
		t.Error(err)
	}
	if _, ok := errors.AsType[*ScriptError](b.Steady(unsteady, once)); !ok {
		t.Error("a script that prints its process's number is called steady")
	}
}
