//go:build linux

package mpilaunch_test

import "testing"

func TestTeamsOfRanks(t *testing.T) {
	// With three ranks of two workers, each team has half of rank 1, and the second is managed there.
	p := build(t, "testdata/teams.go", "", "workers: 2")
	const want = "[0>0 0>1 1>1 1>2]\n[2 2]\n[odd <nil> four on 0] true\n[4 8 12 16]\n[0]\nruntime error: integer divide by zero\n"
	if got := run(p.command(t, nil, p.parallel)); got.status != 0 || got.stdout != want {
		t.Errorf("got %+v, want %q", got, want)
	}
	p = build(t, examples+"teams/teams.go", "", "")
	shared(t, p.same(t, nil, examples+"pems", examples+"kmeans", "."), "job ")
}
