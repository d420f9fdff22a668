package text

import (
	"strings"
	"testing"
)

func TestJoinedCells(t *testing.T) {
	attempt := func(join func() string) (text string) {
		defer func() {
			if recover() != nil {
				text = "panic"
			}
		}()
		return join()
	}
	for _, line := range []string{"", ",", "a", "a,,bc,d,", strings.Repeat("long cell,", 9)} {
		for n := range 12 * 12 * 3 * 3 {
			from, to, sep, need := n%12-1, n/12%12-1, []string{"", "|", "--"}[n/144%3], n/432*2-1
			var c Cells
			c.Split(line, ",", need)
			got := attempt(func() string { return string(c.AppendJoined([]byte(">"), from, to, sep)) })
			if want := attempt(func() string { return ">" + strings.Join(strings.Split(line, ",")[from:to], sep) }); got != want {
				t.Fatalf("cells %d to %d of %q, joined by %q: got %q, want %q", from, to, line, sep, got, want)
			}
		}
	}
}
