//go:build linux

package mpilaunch_test

import (
	"os"
	"testing"
)

func TestRowsStayWhereTheyAreMade(t *testing.T) {
	const script, rows, rowBytes = "testdata/resident.go", 6000, 16 * 8
	p, path := build(t, script, "", ""), input(t, "points", rows)
	r := p.same(t, []string{"MAKEPARALLEL_CHUNK=16000"}, path)
	passes := []string{lineOf(t, script, "points := make"), lineOf(t, script, "moved := 0"), lineOf(t, script, "rest := "), lineOf(t, script, "from := spots")}
	shared(t, r, append(passes, "csv.Reader.ReadAll")...)
	// No rank sends its records or points to rank 0, or is sent any.
	for _, name := range []string{"csv.Reader.ReadAll", passes[0], lineOf(t, script, "var places")} {
		if f := r.abroad(name); f.Sent > f.Rows*rowBytes/8 || f.Received > f.Rows*rowBytes/8 {
			t.Errorf("%s: the other ranks' figures are %+v", name, f)
		}
	}
	for _, name := range passes[1:] {
		if f := r.abroad(name); f.Rows < rows/4 || f.Received > f.Rows*12 {
			t.Errorf("%s: the other ranks' figures are %+v", name, f)
		}
	}
	p.same(t, []string{"MAKEPARALLEL_CHUNK=16000", "MAKEPARALLEL_TEST_DECLINE=7:0.002", "MAKEPARALLEL_WORKERS=2", "MAKEPARALLEL_MEMORY=300KiB"}, path, "panic")
	p.same(t, []string{"MAKEPARALLEL_CHUNK="}, path, "two", "panics")

	text, err := os.ReadFile(path)
	must(t, err)
	copy(text[len(text)*3/4:], "x")
	must(t, os.WriteFile(path, text, 0o666))
	p.same(t, []string{"MAKEPARALLEL_CHUNK=16000"}, path)
}

func TestRowsAreSplitAsTheyAreRead(t *testing.T) {
	const script, rows = "testdata/early.go", 40000
	p, dir, chunk := build(t, script, "", ""), input(t, "pems", rows), []string{"MAKEPARALLEL_CHUNK=20000"}
	// No rank is sent a request for the split itself.
	if f := p.same(t, chunk, dir, "aaaaaaaa").abroad(lineOf(t, script, "times := ")); f.Rows < rows/10 || f.Received > 0 {
		t.Errorf("the other ranks' figures are %+v", f)
	}
	// Each file's rows are appended, prepended, replaced by one, or dropped.
	for _, fates := range []string{"a-ap", "oaoa-", "p-p-papa", "--"} {
		p.same(t, chunk, dir, fates)
	}
	p.same(t, append(chunk, "MAKEPARALLEL_TEST_DECLINE=7:0.002", "MAKEPARALLEL_WORKERS=2", "MAKEPARALLEL_MEMORY=1MiB"), dir, "aapaa")
}

func TestTasksRunOnOtherRanks(t *testing.T) {
	p := build(t, "testdata/tasks.go", "", "workers: 2")
	runs := 0
	for _, rank := range p.same(t, nil, "27").Ranks[1:] {
		for _, s := range rank.Stages {
			runs += s.Runs
		}
	}
	if runs < 4 {
		t.Errorf("the other ranks ran %d tasks", runs)
	}
	p.same(t, nil, "0") // The last task never ends.
	p.same(t, nil, "7") // It panics.
	p.same(t, []string{"MAKEPARALLEL_CHUNK=", "MAKEPARALLEL_WORKERS=1"}, "27")
}
