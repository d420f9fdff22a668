package verify

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func partOf(t *testing.T, content string) *part {
	t.Helper()
	path := filepath.Join(t.TempDir(), "part")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	p, err := newPart("", path)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestCompare(t *testing.T) {
	long := strings.Repeat("x", 1<<16)
	// Each case is the serial runs, then the parallel one, with spaces for line ends.
	for _, c := range []struct {
		runs string
		want verdict
		text string
	}{
		{"a b |a b ", same, ""},
		{"|", same, ""},
		{"a b |a b", different, "line 2"},
		{"a |a b ", different, "serial    (the end)"},
		{long + "a b|" + long + "c b", different, "line 1\n  serial    ..."},
		{"a b |a b |b a ", different, "line 1"},
		{"a |b |b ", same, ""},
		{"a b c |c a b |c b a ", same, "all 3 lines"},
		{"a b c x y |c a b x y |c b a y x ", uncompared, "line 4"},
		{"a b c |b a c |c b b ", different, "lacks the script's line 1"},
		{"a b |b a |a b b ", different, "writes 2 lines, and the parallel program 3"},
		{"a 1s b |a 2s b |a 3s b ", uncompared, "1 of its 3 lines vary"},
		{"1 2 |3 4 |5 6 ", uncompared, "2 of its 2 lines vary"},
		{"a 1s b |a 2s b |a 3s c ", different, "lacks the script's line 3"},
	} {
		var parts []*part
		for text := range strings.SplitSeq(c.runs, "|") {
			parts = append(parts, partOf(t, strings.ReplaceAll(text, " ", "\n")))
		}
		got, err := compare(stdout, parts[:len(parts)-1], parts[len(parts)-1], filter{})
		if err != nil || got.verdict != c.want || (got.text == "") != (c.text == "") || !strings.Contains(got.text, c.text) {
			t.Errorf("%.40q gave %v, %v", c.runs, got, err)
		}
	}
}

func TestFilesNamedAnew(t *testing.T) {
	// Each case is the runs as above, each a list of NAME=CONTENT.
	for runs, want := range map[string]verdict{
		"t1=a t2=b|t4=b t3=a|t5=b t6=a":          same,
		"t1=a|t2=a|t3=b":                         different,
		"t1=a|t2=a|":                             different,
		"t1/p1=a|t2/p1=a|t3/p2=a":                different,
		"t1=a p1=b|t2=a p1=b|t3=a p2=b":          different,
		"x=a|y=a|z=a":                            different,
		"day1=a|day1=a|day2=a":                   different,
		"out/t1/p1=a|out/t22/p1=a|out/t333/p1=a": same,
	} {
		var outcomes []*outcome
		for run := range strings.SplitSeq(runs, "|") {
			o := &outcome{parts: map[string]*part{exitStatus: {}}}
			for file := range strings.FieldsSeq(run) {
				name, content, _ := strings.Cut(file, "=")
				o.parts[filePrefix+name] = partOf(t, content)
			}
			outcomes = append(outcomes, o)
		}
		if got, err := judge(outcomes[:2], outcomes[2], filter{}); err != nil || worst(got) != want {
			t.Errorf("%s gave %v, %v", runs, got, err)
		}
	}
}

func TestFilter(t *testing.T) {
	from := time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)
	const trace = "goroutine 1 [running]:\nstrings.Repeat({0x1, 0x2})\n\t/go/src/strings/strings.go:9 +0x1\n" +
		"main.f(...)\n\t../job.go:12\n...7 frames elided...\nmain.main()\n\t../job.go:30 +0x3\n"
	for _, c := range []struct {
		errorOutput bool
		said, want  string // want is empty if nothing may be taken
	}{
		{false, "job: 2026/01/02 03:04:05.123456 row 7\n", "job: TIME row 7\n"},
		{false, "time=2026-01-02T04:04:06.120+01:00 level=INFO msg=a\n", "time=TIME level=INFO msg=a\n"},
		{false, `{"time":"2026-01-02T03:04:06.123456789Z","day":"2026-01-01T03:04:06Z"}`, `{"time":"TIME","day":"2026-01-01T03:04:06Z"}`},
		{true, "03:04:07 row 7\n", "TIME row 7\n"},
		{false, "2026 03:04:07 row 7\n", ""},
		{true, "2026/01/02 03:04:04 an earlier time\ntime=2026-01-02T03:06:00Z level=INFO\n", ""},
		{true, "checksum 0xdeadbeef\n", ""},
		{false, trace, ""},
		{true, "panic: bad 0xc000012345 [recovered, repanicked]\n\n" + trace + "\n" + trace, "panic: bad \n\njob.go:12\n"},
		{true, trace + "rows (7)\nmore\n" + trace + "rows (8)\n", "job.go:12\nrows (7)\nmore\njob.go:12\nrows (8)\n"},
	} {
		f := filter{from, from.Add(time.Minute), c.errorOutput, []string{"job.go"}}
		if c.want == "" {
			c.want = c.said
		}
		if got := slices.Concat(slices.Collect(f.apply(bytes.Lines([]byte(c.said))))...); string(got) != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
