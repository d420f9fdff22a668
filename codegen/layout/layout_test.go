package layout

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
)

func lay(t *testing.T, p *script.Program, i int) string {
	t.Helper()
	file := p.Main.Files[i]
	text, err := File(p, p.Main, file, Options{
		Header: "// Header.", Name: file.Name, SourceDir: "..", GoVersion: p.Main.GoVersion,
		ImportPath: func(path string) string { return path },
	})
	if err != nil {
		t.Fatalf("%v\n%s", err, file.Text)
	}
	if again, _ := format.Source(text); !bytes.Equal(again, text) {
		t.Fatalf("not gofmt-clean:\n%s", text)
	}
	return string(text)
}

func calls(file *ast.File, name string) (found []*ast.CallExpr) {
	for n := range ast.Preorder(file) {
		if call, ok := n.(*ast.CallExpr); ok {
			if id, ok := call.Fun.(*ast.Ident); ok && id.Name == name {
				found = append(found, call)
			}
		}
	}
	return found
}

func apply(t *testing.T, e *script.Editor) *script.Program {
	t.Helper()
	p, err := e.Apply()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestEditedScript(t *testing.T) {
	p := scripttest.Load(t, `//go:build ignore

// Doc.
//
//go:generate makeparallel $GOFILE
package main

import (
	"fmt" // printing
	"strings"
)

func work(string) {}

func main() {
	// Before.
	work(strings.ToUpper("a")) // beside
	fmt.Println()
}
`)
	call := calls(p.Main.Files[0].Syntax, "work")[0]
	e := p.Edit()
	e.Insert(call.Pos(), "if "+e.Import(call.Pos(), "os")+".Args != nil {\nahead()\n}\n")
	e.Import(call.Pos(), "sort")
	e.Replace(call.Args[0].Pos(), call.Args[0].End(), `"A"`)
	e.Append(p.Main, "stages.go", "func ahead() {\n_ = 1\n"+p.Directive(call.Pos())+"work(``)\n}\n\n// More.\nfunc more() { ahead() }")
	e.Append(p.Main, "stages.go", "func last() { "+e.ImportIn(p.Main, "stages.go", "fmt")+".Print() }")
	p = apply(t, e)
	for i, want := range []string{`// Header.

// Doc.
package main

import (
	"fmt" // printing
	"os"
)

//line ../main.go:13
func work(string) {}

func main() {
	// Before.
	if os.Args != nil {
		ahead()
	}
//line ../main.go:17
	work("A") // beside
	fmt.Println()
}
`, `// Header.

package main

import (
	"fmt"
)

func ahead() {
	_ = 1
//line ../main.go:17
	work(` + "``" + `)
}

// More.
//
//line stages.go:18
func more() { ahead() }

func last() { fmt.Print() }
`} {
		if got := lay(t, p, i); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}

// Scripts are laid out at random, each call at(N) on line N, and edited at random.
// Every such call must still report line N.
func TestLinesSurviveFormatting(t *testing.T) {
	statements := []string{
		"at(@)", "if at(@) > 0 {~at(@)~} else {~at(@)~}", "_ = at(@) +^at(@)", "_ = []int{^at(@),^at(@)}",
		"_ = len(`\n`) + at(@)", "/*\n*/ at(@)", "func() {~at(@);~at(@)~}()", "for range at(@) {~}", "_ = ((at(@)))",
		"switch {~case at(@) > 0:~at(@)~}", "_ = map[int]int{^1: at(@),^200: at(@)}", "at(@) // note\n", ";",
		"_ = func(^a int,^) (int) { return at(@) }", "var (^_ = at(@);^_, _ = 1, at(@))",
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		source := "package main\nfunc at(n int) int { return n }\n"
		for f := range 3 {
			source += []string{"", "// Doc.\n", "var _ = at(@);", "//go:noinline\n"}[rng.IntN(4)]
			source += "func " + []string{"main", "f", "g"}[f] + "() {~"
			for range rng.IntN(5) {
				source += statements[rng.IntN(len(statements))] + []string{";", "\n", "\n\n\n\n"}[rng.IntN(3)]
			}
			source += "}\n"
		}
		source = regexp.MustCompile(`[~^]`).ReplaceAllStringFunc(source, func(string) string { return []string{" ", "\n", "\n\n\n"}[rng.IntN(3)] })
		lines := strings.Split(source, "\n")
		for i := range lines {
			lines[i] = strings.ReplaceAll(lines[i], "@", strconv.Itoa(i+1))
		}
		p := scripttest.Load(t, strings.Join(lines, []string{"\n", "\r\n"}[rng.IntN(2)]))
		want := len(calls(p.Main.Files[0].Syntax, "at"))
		for range rng.IntN(3) {
			e := p.Edit()
			for _, call := range calls(p.Main.Files[0].Syntax, "at") {
				if rng.IntN(3) == 0 {
					e.Insert(call.Pos(), "func(n int) int {\n_ = n\nreturn n\n}(")
					e.Insert(call.End(), ")")
				}
			}
			p = apply(t, e)
		}

		text := lay(t, p, 0)
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "out/main.go", text, 0)
		if err != nil || len(calls(file, "at")) != want {
			t.Fatalf("calls were lost (%v):\n%s", err, text)
		}
		for _, call := range calls(file, "at") {
			at, line := fset.Position(call.Lparen), call.Args[0].(*ast.BasicLit).Value
			if at.Filename != "main.go" || strconv.Itoa(at.Line) != line {
				t.Fatalf("at(%s) reports %s:\n%s", line, at, text)
			}
		}
	}
}

func TestLanguageVersion(t *testing.T) {
	for _, c := range []struct{ source, module, want string }{
		{"package p", "go1.26", "// H\n\npackage p\n"},
		{"package p", "go1.17", "// H\n\n//go:build go1.26\n\npackage p\n"},
		{"//go:build a || b\n\npackage p", "go1.17", "// H\n\n//go:build go1.26 && (a || b)\n\npackage p\n"},
		{"//go:build a\n\npackage p", "go1.27", "// H\n\n//go:build a\n\npackage p\n"},
	} {
		if got, err := Copy([]byte(c.source), "go1.26", Options{Header: "// H", GoVersion: c.module}); string(got) != c.want {
			t.Errorf("%q in a %s module gave %q, %v", c.source, c.module, got, err)
		}
	}
}
