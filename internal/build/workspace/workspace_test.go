package workspace_test

import (
	"go/ast"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/makeparallel/makeparallel/internal/build/bundle"
	"github.com/makeparallel/makeparallel/internal/build/link"
	"github.com/makeparallel/makeparallel/internal/build/output"
	"github.com/makeparallel/makeparallel/internal/build/workspace"
	"github.com/makeparallel/makeparallel/internal/script"
)

const oldModule = `
-- go.mod --
module app

go 1.16
-- cmd/job/main.go --
package main

import (
	"fmt"

	"app/cmd/internal/report"
	"app/lines"
)

func main() { fmt.Println(report.Of(lines.Count("a\nb\n"))) }
-- cmd/internal/report/report.go --
package report

import (
	_ "embed"
	"fmt"

	"app/lines"
)

//go:embed words/title.txt
var title string

func Of(t lines.Total) string { return fmt.Sprintf("%.5s %#v", title, t) }
-- cmd/internal/report/words/title.txt --
Lines
-- lines/lines.go --
package lines

import (
	"bufio"
	"strings"
)

type Total struct{ N, Last int }

var standIn struct{ Expect func([]string) }

func Count(text string) (t Total) {
	standIn.Expect(nil)
	var last func() int
	for i, in := 0, bufio.NewScanner(strings.NewReader(text)); in.Scan(); i++ {
		t.N++
		last = func() int { return i }
	}
	t.Last = last()
	return t
}
`

func unpack(t *testing.T, archive string) string {
	t.Helper()
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOWORK", "off")
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	dir := t.TempDir()
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// useRuntime loads a script and takes the named functions from runtime packages instead.
func useRuntime(dir string, args []string, packageOf map[string]string) *script.Program {
	p := must(script.Load(script.Config{Dir: dir, Args: args}))
	e := p.Edit()
	for _, pkg := range p.Packages {
		for n := range ast.Preorder(pkg.Files[0].Syntax) {
			if s, ok := n.(*ast.SelectorExpr); ok && packageOf[p.Text(s.Pos(), s.End())] != "" {
				e.Replace(s.Pos(), s.X.End(), e.Import(s.Pos(), bundle.Runtime+packageOf[p.Text(s.Pos(), s.End())]))
			}
		}
	}
	return must(e.Apply())
}

func expect(t *testing.T, want, dir string, command ...string) {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	if got, err := cmd.CombinedOutput(); err != nil || string(got) != want {
		t.Fatalf("%s: %v\n%s", command, err, got)
	}
}

// Both ways to link must carry a rewritten helper, its importers and the runtime's assembly
// into a module that is too old for generics, and keep what its loop variables mean.
func TestRewrittenHelperInOldModule(t *testing.T) {
	const want = "Lines lines.Total{N:2, Last:2}\n"
	dir := unpack(t, oldModule)
	p := useRuntime(dir, []string{"./cmd/job"}, map[string]string{"standIn.Expect": "scan"})
	expect(t, want, dir, must(must(workspace.New(must(workspace.Inspect(dir)), p)).Cached("job.exe")))

	folder := must(link.ForFolder(must(workspace.Inspect(dir)), p, filepath.Join(dir, "out"), "a test"))
	if err := output.Write(folder.Trees...); err != nil {
		t.Fatal(err)
	}
	expect(t, want, dir, "go", "run", "./out")
	expect(t, "", dir, "go", "vet", "./...")
	expect(t, "", dir, "gofmt", "-l", ".")
	expect(t, "", dir, "go", "mod", "tidy")
	expect(t, "app\n", dir, "go", "list", "-m", "all")
	if _, err := os.Stat(filepath.Join(dir, "internal/makeparallel_"+bundle.Digest(), "gzip")); err == nil {
		t.Error("a package that the script does not need was copied")
	}

	// A second program shares the runtime, and takes nothing from the first.
	other := useRuntime(unpack(t, "-- main.go --\npackage main\nimport \"strconv\"\nfunc main() { strconv.Atoi(``) }"),
		[]string{"main.go"}, map[string]string{"strconv.Atoi": "number"})
	if err := output.Write(must(link.ForFolder(must(workspace.Inspect(dir)), other, filepath.Join(dir, "out2"), "a test")).Trees...); err != nil {
		t.Fatal(err)
	}
	folder = must(link.ForFolder(must(workspace.Inspect(dir)), p, filepath.Join(dir, "out"), "a test"))
	if diff := must(output.Diff(folder.Trees...)); len(diff) > 0 {
		t.Errorf("the first program is stale:\n%s", diff)
	}
}

func TestPublishedDependency(t *testing.T) {
	const want = "zstd\n"
	dir := unpack(t, `
-- main.go --
package main

var standIn struct{ Decoder func() struct{ Name string } }

func main() { println(standIn.Decoder().Name) }
`)
	p := useRuntime(dir, []string{"main.go"}, map[string]string{"standIn.Decoder": "table/zstd"})
	expect(t, want, dir, must(must(workspace.New(must(workspace.Inspect(dir)), p)).Cached("job.exe")))

	out := filepath.Join(dir, "out")
	if err := output.Write(must(link.ForFolder(must(workspace.Inspect(dir)), p, out, "a test")).Trees...); err != nil {
		t.Fatal(err)
	}
	expect(t, want, out, "go", "run", ".")

	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module app\ngo 1.26\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	folder := must(link.ForFolder(must(workspace.Inspect(dir)), p, out, "a test"))
	if len(folder.Missing) != 1 || !strings.Contains(folder.Missing[0].Path, "klauspost") {
		t.Errorf("the module is said to lack %v", folder.Missing)
	}
	if diff := string(must(output.Diff(folder.Trees...))); !strings.Contains(diff, "extra: "+filepath.ToSlash(out)+"/internal/makeparallel/table/zstd/") {
		t.Errorf("the folder's own copy of the runtime would stay:\n%s", diff)
	}
}
