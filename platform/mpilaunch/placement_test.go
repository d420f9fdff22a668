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
