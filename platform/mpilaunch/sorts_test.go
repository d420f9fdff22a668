//go:build linux

package mpilaunch_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestTablesAreSortedAcrossTheRanks(t *testing.T) {
	const script, rows, reading = "testdata/sorts.go", 20000, "csv.Reader.ReadAll"
	p, dir := build(t, script, "", "workers: 1\nassignment: static\nstripe: 8KiB"), t.TempDir()
	// table writes a file in which one row has an odd note.
	table := func(odd string) string {
		text := []byte("id,note,kind,amount\n")
		for i := range rows {
			note := []string{"plain", `"a,b"`, fmt.Sprint("note ", i*i%977)}[min(i%50, 2)]
			if i == rows*2/3 {
				note = odd
			}
			text = fmt.Appendf(text, "%d,%s,%c,%d.5\n", i*7919%rows, note, 'a'+i*i%3, i*31%1000)
		}
		path := filepath.Join(dir, "table")
		must(t, os.WriteFile(path, text, 0o666))
		return path
	}
	large, path := "MAKEPARALLEL_CHUNK=30000", table("\"two\nlines\"")
	sorted := func(r report, sorts int) {
		t.Helper()
		shared(t, r, reading)
		if got := r.abroad("sorts.go:3"); got.Rows < sorts*rows/2 || got.Kept != "" {
			t.Errorf("the other ranks sorted %d rows: %s", got.Rows, got.Kept)
		}
	}
	r := p.same(t, []string{large}, path, "0", "unstable")
	sorted(r, 1)
	if got := r.abroad(lineOf(t, script, "// pass")); got.Rows == 0 || got.Received > 15*got.Rows {
		t.Errorf("rank 0 sent %d bytes for a pass over %d rows, most of which it does not hold", got.Received, got.Rows)
	}
	sorted(p.same(t, []string{large, "MAKEPARALLEL_MEMORY=300KiB", "MAKEPARALLEL_WORKERS=2"}, path, "3", "twice"), 2)

	// To a regular file, the ranks write their own parts. This sort has two keys, which are cut into three ranges.
	want, stats := run(exec.Command(p.serial, path, "2", "stable")), filepath.Join(dir, "stats")
	out, err := os.Create(filepath.Join(dir, "out"))
	must(t, err)
	defer out.Close()
	cmd := p.command(t, []string{large, "MAKEPARALLEL_STATS=" + stats}, p.parallel, path, "2", "stable")
	cmd.Stdout = out
	status := run(cmd).status
	if got, _ := os.ReadFile(out.Name()); status != 0 || !bytes.Equal(got, []byte(want.stdout)) {
		t.Errorf("the file has %d bytes of %d, and the status is %d", len(got), len(want.stdout), status)
	}
	var direct report
	text, err := os.ReadFile(stats)
	must(t, err)
	must(t, json.Unmarshal(text, &direct))
	sorted(direct, 1)
	if got := direct.abroad("csv.Writer.WriteAll").Bytes; *launcher == "" && got < 10*rows { // From another host, the output is a pipe.
		t.Errorf("the other ranks wrote only %d bytes", got)
	}

	// A key that has no order leaves the sort to the library, and a field that the writer spells otherwise leaves the writing to it.
	if r := p.same(t, []string{large}, table("NaN"), "1", "twice"); r.abroad("sorts.go:3").Kept == "" {
		t.Error("the ranks have sorted by a key that is not a number")
	}
	p.same(t, []string{large}, table("\"a\r\r\nb\""), "1", "unstable")
	p.same(t, []string{large}, table("one,too many"), "1", "stable")
}
