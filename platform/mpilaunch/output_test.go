//go:build linux

package mpilaunch_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestRanksWriteTheirOwnParts(t *testing.T) {
	const script = "testdata/output.go"
	p, clean, dir := build(t, script, "", "stripe: 8KiB"), input(t, "weather", 30000), t.TempDir()
	text, err := os.ReadFile(clean)
	must(t, err)
	// One line is logged and changes the comma, and another is longer than any buffer.
	third, rough := len(text)/3, filepath.Join(dir, "rough")
	must(t, os.WriteFile(rough, slices.Concat(text[:third], bytes.Repeat([]byte("x"), 9000), text[third:2*third], []byte(";\nodd\n;"), text[2*third:]), 0o666))

	// same holds the ranks' file against the script's, and returns the bytes that the other ranks sent for each that they read.
	same := func(flags int, env []string, args ...string) float64 {
		t.Helper()
		var files [2][]byte
		var outcomes [2]outcome
		stats := filepath.Join(dir, "stats")
		env = append(env, "MAKEPARALLEL_CHUNK=10000", "MAKEPARALLEL_STATS="+stats)
		for i, cmd := range []*exec.Cmd{exec.Command(p.serial, args...), p.command(t, env, p.parallel, args...)} {
			f, err := os.OpenFile(filepath.Join(dir, "out"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|flags, 0o666)
			must(t, err)
			cmd.Stdout = f
			outcomes[i] = run(cmd)
			_, err = f.WriteString("the next command's output")
			must(t, err)
			must(t, f.Close())
			files[i], err = os.ReadFile(f.Name())
			must(t, err)
		}
		if want, got := outcomes[0], outcomes[1]; !bytes.Equal(files[0], files[1]) || got.status != want.status || !strings.Contains(got.stderr, want.stderr) {
			t.Errorf("%v: the ranks gave %d bytes and %+v; the script %d bytes and %+v", args, len(files[1]), got, len(files[0]), want)
		}
		var r struct {
			Ranks []struct {
				Stages []struct{ Sent, Bytes float64 }
			}
		}
		text, err := os.ReadFile(stats)
		must(t, err)
		must(t, json.Unmarshal(text, &r))
		var sent, read float64
		for _, rank := range r.Ranks[1:] {
			for _, s := range rank.Stages {
				sent, read = sent+s.Sent, read+s.Bytes
			}
		}
		return sent / read
	}
	for _, way := range []string{"records", "buffered", "printed"} {
		if part := same(0, nil, clean, way); *launcher == "" && !(part < 0.1) {
			t.Errorf("%s: the other ranks sent %.2f bytes for each that they read", way, part)
		}
		same(0, []string{"MAKEPARALLEL_TEST_DECLINE=7:0.0002"}, rough, way)
		if *launcher == "" { // From another host, the script's output is a pipe, and has no limit.
			same(0, nil, clean, way, "250001")
		}
	}
	if part := same(os.O_APPEND, nil, clean, "records"); !(part > 1) {
		t.Errorf("to append, the other ranks sent only %.2f bytes for each that they read", part)
	}
}
