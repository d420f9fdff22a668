package verify

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func partOf(t *testing.T, text string) *part {
	t.Helper()
	path := filepath.Join(t.TempDir(), "part")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, " ", "\n")), 0o666); err != nil {
		t.Fatal(err)
	}
	p, err := readPart(path)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestCompare(t *testing.T) {
	long := strings.Repeat("x", 1<<16)
	// Each case is the serial runs, then the parallel one, with spaces for line ends.
	for _, c := range []struct{ runs, caveat, difference string }{
		{"a b |a b ", "", ""},
		{"|", "", ""},
		{"a b |a b", "", "line 2"},
		{"a |a b ", "", "serial    (the end)"},
		{long + "|" + long, "", ""},
		{long + "a b|" + long + "c b", "", "line 1\n  serial    ..."},
		{"a b |a b |b a ", "", "line 1"},
		{"a b c |b a c |c b a ", "3 of its 3 lines were compared, in any order", ""},
		{"a b c |b a c |c b b ", "", "lacks the script's line 1"},
		{"a b |b a |a b b ", "", "writes 2 lines, and the parallel program 3"},
		{"a 1s b |a 2s b |a 3s b ", "2 of its 3 lines", ""},
		{"a 1s b |a 2s b |b 3s a ", "", "differs at line 1"},
	} {
		var parts []*part
		for text := range strings.SplitSeq(c.runs, "|") {
			parts = append(parts, partOf(t, text))
		}
		caveat, difference := compare(stdout, parts[:len(parts)-1], parts[len(parts)-1])
		matches := func(got, want string) bool { return (got == "") == (want == "") && strings.Contains(got, want) }
		if !matches(caveat, c.caveat) || !matches(difference, c.difference) {
			t.Errorf("%.40q gave caveat %q and difference %q", c.runs, caveat, difference)
		}
	}
}

func TestSettle(t *testing.T) {
	const said = "2026/01/02 03:04:05 row 7\npanic: bad 0xc000 [recovered, repanicked]\n\ngoroutine 1 [running]:\n" +
		"strings.Repeat()\n\t/go/src/strings/strings.go:9 +0x1\nmain.f()\n\t../job.go:12 +0x2\nmain.main()\n\t../job.go:30 +0x3\n"
	if got, want := Settle(said, "job.go"), "row 7\npanic: bad \n\njob.go:12\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
