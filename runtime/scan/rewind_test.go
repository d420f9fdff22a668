package scan

import (
	"bufio"
	"io"
	"os"
	"strings"
	"testing"
)

func TestOnlyKnownInputsAreRewindable(t *testing.T) {
	if ScanRows(bufio.NewScanner(strings.NewReader(""))) == nil {
		t.Skip("nothing is read ahead on this version of Go")
	}
	path := tempFile(t, "row\n")
	pipe, other, _ := os.Pipe()
	defer pipe.Close()
	defer other.Close()
	for name, c := range map[string]struct {
		input io.Reader
		want  bool
	}{
		"file":     {openFile(t, path), true},
		"buffered": {io.NopCloser(bufio.NewReader(openFile(t, path))), true},
		"pipe":     {pipe, true},
		"memory":   {strings.NewReader("row\n"), true},
		"wrapped":  {io.MultiReader(openFile(t, path)), false},
	} {
		if got := IfRewindable(ScanRows(bufio.NewScanner(c.input))) != nil; got != c.want {
			t.Errorf("%s: rewindable is %t", name, got)
		}
	}
}
