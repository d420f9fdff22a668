package ranks

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

func TestRankRefusesAnotherFile(t *testing.T) {
	path, when := filepath.Join(t.TempDir(), "input"), time.Unix(1e9, 0)
	write := func(text string) {
		if os.WriteFile(path, []byte(text), 0o666) != nil || os.Chtimes(path, when, when) != nil {
			t.Fatal("cannot write", path)
		}
	}
	write("same size")
	id, ok := IdentifyPath(path)
	open := func() error { return wire.Try(func() { id.Open().Close() }) }
	if err := open(); !ok || err != nil {
		t.Fatal(ok, err)
	}
	write("same time")
	if err := open(); err == nil || !strings.Contains(err.Error(), "shared file system") {
		t.Errorf("other bytes gave %v", err)
	}
	if os.Remove(path); open() == nil {
		t.Error("a missing file was accepted")
	}
}
