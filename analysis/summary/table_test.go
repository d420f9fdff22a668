package summary

import (
	"fmt"
	"go/types"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

const disagreementsFile = "testdata/disagreements.txt"

// A claim is one property of one function: a guarantee that its line gives, or a hazard that its line leaves out.
type claim struct{ owner, name, property string }

func empty(t *testing.T) *script.Program {
	p, err := script.Parse(map[string]string{"main.go": "package main\nfunc main() {}"})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// declared returns the function that an entry names, or nil.
func declared(t *testing.T, p *script.Program, e library.Entry) *types.Func {
	pkg, err := p.Import(e.Path)
	if err != nil {
		t.Fatal(err)
	}
	object := pkg.Scope().Lookup(e.Name)
	if owner := pkg.Scope().Lookup(e.Receiver); owner != nil {
		object, _, _ = types.LookupFieldOrMethod(owner.Type(), true, pkg, e.Name)
	}
	fn, _ := object.(*types.Func)
	return fn
}

// isLater reports whether an entry is of a package that comes with a later Go.
func isLater(e library.Entry) bool {
	return e.Path == "encoding/json/v2" && strings.HasPrefix(runtime.Version(), "go1.26")
}

func parameters(fn *types.Func) []*types.Var {
	params := slices.Collect(fn.Signature().Params().Variables())
	if recv := fn.Signature().Recv(); recv != nil {
		params = slices.Insert(params, 0, recv)
	}
	return params
}

// A misspelt name would leave a function opaque, and a wrong argument number would hide a write.
func TestTableNamesRealFunctionsAndArguments(t *testing.T) {
	p := empty(t)
	for e := range library.Entries() {
		if !e.Standard && !strings.HasPrefix(e.Path, library.Runtime) || isLater(e) {
			continue
		}
		fn := declared(t, p, e)
		if fn == nil {
			t.Errorf("%s has no %s %s", e.Path, e.Receiver, e.Name)
			continue
		}
		params := parameters(fn)
		if (e.Writes|e.Uses|e.Fills|e.Sized)>>len(params) != 0 {
			t.Errorf("the line for %s names an argument that it lacks", fn.FullName())
		}
		for i, param := range params {
			if e.Sized.Has(i) && !ir.Is(param.Type(), types.IsInteger) || (e.Writes|e.Fills).Has(i) && !ir.Holds(param.Type(), ir.IsReference) {
				t.Errorf("argument %d of %s is a %s, which does not fit its line", i, fn.FullName(), param.Type())
			}
		}
	}
}

// disagreements returns the properties for which the source does not bear a line out.
func disagreements(line, source *library.Func, fn *types.Func) []string {
	if source.May(library.Opaque) {
		return []string{"opaque"}
	}
	var found []string
	add := func(property string, disagrees bool) {
		if disagrees {
			found = append(found, property)
		}
	}
	for _, name := range []string{"fresh", "total", "modest"} {
		g := library.GuaranteeNames[name]
		add(name, line.Is(g) && !source.Is(g))
	}
	for _, name := range []string{"formats", "world", "logs", "quits", "endless"} {
		h := library.HazardNames[name]
		add(name, source.May(h) && !line.May(h))
	}
	floats := func(v *types.Var) bool { return ir.IsFloat(v.Type()) }
	references := func(v *types.Var) bool { return ir.Holds(v.Type(), ir.IsReference) && !library.Time.IsType(v.Type()) }
	results := slices.Collect(fn.Signature().Results().Variables())
	add("new", line.Is(library.New) && !source.Is(library.New) && slices.ContainsFunc(results, references))
	add("product", source.May(library.Product) && !line.May(library.Product) && slices.ContainsFunc(results, floats))
	add("global", source.May(library.Global) && !line.May(library.Global|library.Hidden) && slices.ContainsFunc(results, references))
	add("keeps", source.May(library.Keeps) && !line.May(library.Keeps))
	add("writes", source.Writes&^(line.Writes|line.Uses|line.Fills) != 0)
	add("uses", source.Uses&^(line.Uses|line.Fills) != 0)
	add("fills", source.Fills&^line.Fills != 0)
	add("sized", source.Sized&^line.Sized != 0 && !source.May(library.Endless))
	add("calls", slices.ContainsFunc(source.Invokes, func(i library.Invocation) bool {
		return line.Uses == 0 && !(line.May(library.Formats) && slices.Contains(library.FormatMethods, i.Method))
	}))
	return found
}

// listed reads the disagreements that have been accounted for, and says of each whether Go 1.26 has it.
func listed(t *testing.T) map[claim]bool {
	text, err := os.ReadFile(disagreementsFile)
	if err != nil {
		t.Fatal(err)
	}
	claims, property, reasoned := map[claim]bool{}, "", false
	for row := range strings.Lines(string(text)) {
		switch fields := strings.Fields(row); {
		case len(fields) == 0 || strings.HasPrefix(row, "#"):
		case !strings.HasPrefix(row, "\t"):
			property, _, _ = strings.Cut(fields[0], ":")
			reasoned = len(fields) > 3
		case !reasoned:
			t.Errorf("%s: no reason is given for %s", disagreementsFile, strings.TrimSpace(row))
		default:
			for _, name := range fields[1:] {
				name, later := strings.CutSuffix(name, "+")
				claims[claim{fields[0], name, property}] = !later
			}
		}
	}
	return claims
}

// Each line for the standard library is held against the summary of that function's source, in which calls of other
// functions go by their lines. Whatever the summary does not bear out must be listed, with the reason that the line is right.
func TestTableAgreesWithTheSource(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the list of disagreements is for the source of linux/amd64")
	}
	p := empty(t)
	summaries, known := New(p, nil, ""), listed(t)
	unlisted := map[string][]string{}
	for e := range library.Entries() {
		if !e.Standard || isLater(e) || declared(t, p, e) == nil {
			continue
		}
		owner, name := e.Path, e.Name
		if e.Receiver != "" {
			owner, name = owner+"."+e.Receiver, e.Receiver+"."+name
		}
		source := summaries.FromSource(e.Path, name)
		for _, property := range disagreements(e.Func, source, declared(t, p, e)) {
			c := claim{owner, e.Name, property}
			if _, isListed := known[c]; !isListed {
				key := fmt.Sprintf("%s: %s\n\t%s", property, source.Why, owner)
				unlisted[key] = append(unlisted[key], e.Name)
			} else {
				delete(known, c)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(unlisted)) {
		t.Errorf("correct the table or, having read the source, add to %s:\n%s %s", disagreementsFile, key, strings.Join(unlisted[key], " "))
	}
	if strings.HasPrefix(runtime.Version(), "go1.26") {
		maps.DeleteFunc(known, func(_ claim, expected bool) bool { return !expected })
		for c := range known {
			t.Errorf("%s lists %s %s under %s, where there is no disagreement", disagreementsFile, c.owner, c.name, c.property)
		}
	}
}
