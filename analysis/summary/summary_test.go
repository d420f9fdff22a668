package summary

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

const libPath = "example.com/lib"

func load(t *testing.T) *script.Program {
	p, err := script.Load(script.Config{Dir: "testdata/user", Args: []string{"."}, Env: []string{"GOFLAGS="}})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// words returns what a summary says, in the table's words where it has them.
func words(f *library.Func, returnsInteger bool) []string {
	if f.May(library.Opaque) {
		return []string{"opaque"}
	}
	var said []string
	for name, g := range library.GuaranteeNames {
		if f.Is(g) && (g != library.Modest || returnsInteger) {
			said = append(said, name)
		}
	}
	hazards := map[string]library.Hazard{"recalls": library.Recalls, "embeds": library.Embeds, "steep": library.Steep}
	maps.Copy(hazards, library.HazardNames)
	for name, h := range hazards {
		if f.May(h) {
			said = append(said, name)
		}
	}
	for name, args := range map[string]library.Args{"writes": f.Writes, "uses": f.Uses, "fills": f.Fills, "sized": f.Sized} {
		for i := range library.MaxArgs {
			if args.Has(i) {
				said = append(said, fmt.Sprint(name, "=", i))
			}
		}
	}
	for _, i := range f.Invokes {
		said = append(said, fmt.Sprint("invokes=", i.Arg, ".", i.Method))
	}
	for _, path := range f.Reads {
		said = append(said, "reads="+path)
	}
	slices.Sort(said)
	return said
}

func TestSummaries(t *testing.T) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "testdata/user/lib/lib.go", nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	wants := map[int][]string{}
	for _, group := range file.Comments {
		if text, ok := strings.CutPrefix(group.Text(), "want"); ok {
			wants[fset.Position(group.Pos()).Line] = slices.Sorted(strings.FieldsSeq(text))
		}
	}
	summaries := New(load(t), nil, "")
	for _, decl := range file.Decls {
		fn, ok := decl.(*ast.FuncDecl)
		if !ok {
			continue
		}
		name := fn.Name.Name
		if fn.Recv != nil {
			name = strings.TrimPrefix(types.ExprString(fn.Recv.List[0].Type), "*") + "." + name
		}
		integer := fn.Type.Results != nil && strings.HasPrefix(types.ExprString(fn.Type.Results.List[0].Type), "int")
		spec := summaries.FromSource(libPath, name)
		if got, want := words(spec, integer), wants[fset.Position(fn.Pos()).Line]; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v %s", name, got, want, spec.Why)
		}
	}
}

// A plan must not depend on what is in the cache, so a summary from there is the same and is charged the same.
func TestTheCacheChangesNothingButTime(t *testing.T) {
	p, dir := load(t), t.TempDir()
	lib, err := p.Import(libPath)
	if err != nil {
		t.Fatal(err)
	}
	var runs [2]*Summaries
	for i := range runs {
		runs[i] = New(p, nil, dir)
		for _, name := range lib.Scope().Names() {
			if fn, ok := lib.Scope().Lookup(name).(*types.Func); ok {
				runs[i].Of(&ir.FuncRef{Object: fn})
			}
		}
		if err := runs[i].Save(); err != nil {
			t.Fatal(err)
		}
	}
	cold, warm := runs[0], runs[1]
	if len(cold.sources) == 0 || len(warm.sources) > 0 {
		t.Errorf("the first run read %d packages and the second %d", len(cold.sources), len(warm.sources))
	}
	if !reflect.DeepEqual(cold.answers, warm.answers) || cold.steps != warm.steps || cold.bytes != warm.bytes {
		t.Errorf("the runs differ: %d and %d steps, %d and %d bytes", cold.steps, warm.steps, cold.bytes, warm.bytes)
	}
}

func TestPastTheBudgetFunctionsAreOpaque(t *testing.T) {
	p := load(t)
	lib, err := p.Import(libPath)
	if err != nil {
		t.Fatal(err)
	}
	s := New(p, nil, "")
	s.steps = programSteps + 1
	if spec := s.Of(&ir.FuncRef{Object: lib.Scope().Lookup("Double").(*types.Func)}); !spec.May(library.Opaque) || spec.Why == "" {
		t.Errorf("got %+v, want an opaque function and the reason", spec)
	}
}
