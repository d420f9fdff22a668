//go:build linux

package mpilaunch_test

import (
	"os"
	"path/filepath"
	"testing"
)

// damage puts a line with too few fields some way into a file.
func damage(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	must(t, err)
	copy(text[len(text)*2/3:], "\nodd\n")
	must(t, os.WriteFile(path, text, 0o666))
}

func TestMapsStayOnTheirRanks(t *testing.T) {
	const script = "testdata/joins.go"
	p, dir := build(t, script, "", "workers: 1\nassignment: static"), input(t, "ledger", 24000)
	fill, probe, unforeseen := lineOf(t, script, "// fill"), lineOf(t, script, "// probe"), lineOf(t, script, "// unforeseen")
	info, err := os.Stat(filepath.Join(dir, "accounts.csv"))
	must(t, err)
	// The stage's messages would have the map in them, if that came to rank 0 or were copied from there.
	stays := func(r report) {
		t.Helper()
		shared(t, r, fill, probe)
		if got := r.abroad(probe).Received; got > int(info.Size())/4 {
			t.Errorf("the other ranks were sent %d bytes for a map of %d", got, info.Size())
		}
	}
	large, tiny := "MAKEPARALLEL_CHUNK=16000", "MAKEPARALLEL_MEMORY=300KiB"
	r := p.same(t, []string{large}, dir, "few unforeseen totals")
	stays(r)
	shared(t, r, unforeseen, lineOf(t, script, "// sum"))
	stays(p.same(t, []string{large}, dir, "many clear"))

	// No rank has room for a copy.
	r = p.same(t, []string{large, tiny}, dir, "few unforeseen logged")
	if shared(t, r, fill, lineOf(t, script, "\t// logged")); r.abroad(unforeseen).Kept == "" {
		t.Error("the other ranks copied a map that is larger than their budgets")
	}
	p.same(t, []string{large, "MAKEPARALLEL_WORKERS=2"}, dir, "many change")
	p.same(t, []string{large, tiny, "MAKEPARALLEL_TEST_DECLINE=7:0.0003"}, dir, "few totals logged")
	for _, name := range []string{"payments.csv", "accounts.csv"} {
		damage(t, filepath.Join(dir, name))
		p.same(t, []string{large}, dir, "few")
	}
}
