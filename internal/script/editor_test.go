package script_test

import (
	"go/ast"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
)

const sample = `package main

import "strings"

func main() {
	sort := strings.ToUpper("a")
	println(sort, 6/3)
}
`

func ident(p *script.Program, name string) (found *ast.Ident) {
	for n := range ast.Preorder(p.Main.Files[0].Syntax) {
		if id, ok := n.(*ast.Ident); ok && id.Name == name && found == nil {
			found = id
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

func TestPositionsSurviveRounds(t *testing.T) {
	first := scripttest.Load(t, sample)
	p := first
	for range 3 {
		e := p.Edit()
		at := ident(p, "println").Pos()
		name := e.Fresh(p.Main, "extra")
		e.Insert(at, e.Import(at, "sort")+".Ints(nil)\n"+name+" := `a\nb`\n_ = "+name+"\n")
		p = apply(t, e)
		if got := p.Fset.Position(ident(p, "println").Pos()).String(); got != "main.go:7:2" {
			t.Errorf("println is at %s", got)
		}
		if got := p.Fset.Position(ident(p, name).Pos()).Filename; got != script.GeneratedName {
			t.Errorf("%s is in %s", name, got)
		}
	}
	if text := string(p.Main.Files[0].Text); strings.Count(text, `import sort2 "sort"`) != 1 || !strings.Contains(text, "extra3") {
		t.Errorf("names collide or imports repeat:\n%s", text)
	}
	if string(first.Main.Files[0].Text) != sample || first.Main.Rewritten {
		t.Error("Rewrite changed its receiver")
	}
}

func TestAddedFileAndUnusedImport(t *testing.T) {
	p := scripttest.Load(t, sample)
	e := p.Edit()
	e.Replace(ident(p, "strings").Pos(), ident(p, "ToUpper").End(), "quote")
	e.Append(p.Main, "main.go", "var quote = "+e.ImportIn(p.Main, "main.go", "strconv")+".Quote")
	p = apply(t, e)
	if added := p.Main.Files[1]; added.Name != "main2.go" || !added.Added {
		t.Errorf("the added file is %s, Added = %v", added.Name, added.Added)
	}
}

func TestBadEdits(t *testing.T) {
	p := scripttest.Load(t, sample)
	id := ident(p, "ToUpper")
	e := p.Edit()
	e.Replace(id.Pos(), id.End(), "Missing")
	if _, err := e.Apply(); err == nil || !strings.Contains(err.Error(), "main.go:6:18: undefined: strings.Missing") {
		t.Errorf("got %v", err)
	}
	e.Insert(id.Pos()+1, "x")
	if _, err := e.Apply(); err == nil || !strings.Contains(err.Error(), "overlap") {
		t.Errorf("got %v", err)
	}
	if _, err := p.Rewrite([]script.Change{{Package: "strings", Name: "a.go"}}); err == nil {
		t.Error("a standard package was rewritten")
	}
}
