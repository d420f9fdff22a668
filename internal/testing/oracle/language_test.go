package oracle

import (
	"bytes"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/testing/source"
)

var language = flag.String("language", "", "try the Go distribution's tests whose paths match this `regexp`; . is all of them")

// These programs start others, use the network, or look at the runtime, which the promise leaves open.
var leftOut = regexp.MustCompile(`(?m)"(os/exec|net.*|syscall|unsafe|C|runtime.*|internal/.*)"|^//go:build|^//line`)

// TestLanguage tries the programs in GOROOT/test that are marked // run. They hold the oddest Go that there is, but
// their loops are too cheap to be chosen, so every loop that can have a stage gets one.
func TestLanguage(t *testing.T) {
	if *language == "" {
		t.Skip("takes minutes; ask for it with -language .")
	}
	wanted, err := regexp.Compile(*language)
	if err != nil {
		t.Fatal(err)
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	parser, done := source.Parser()
	defer done()
	tests := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "test"))
	var subjects []*subject
	err = fs.WalkDir(tests, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(name, ".go") || !wanted.MatchString(name) {
			return err
		}
		text, err := fs.ReadFile(tests, name)
		if !bytes.HasPrefix(text, []byte("// run\n")) || leftOut.Match(text) {
			return err
		}
		if _, err := parser.Parse(map[string]string{"main.go": string(text)}); err != nil {
			t.Logf("%s is left out, as go/types refuses it: %.200v", name, err)
			return nil
		}
		subjects = append(subjects, &subject{
			Script: &Script{Name: strings.TrimSuffix(name, ".go"), Source: string(text), Stdin: true, NoThresholds: true},
			origin: "the Go distribution",
			trials: []Trial{{Input: os.DevNull, Merged: true, Settings: []string{"WORKERS=3 CHUNK=16", "WORKERS=2 CHUNK=1 TEST_DECLINE=1:0.3"}}},
		})
		return nil
	})
	if len(subjects) == 0 {
		t.Fatalf("no test matches; some distributions of Go leave out the folder test: %v", err)
	}
	ends := sweep(t, 0, uint64(len(subjects)), func(i uint64) *subject { return subjects[i] })
	if len(subjects) >= 200 && ends["agreed"] == 0 {
		t.Errorf("no test was changed and compared: %v", ends)
	}
}
