package library

import (
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/internal/script"
)

// declared returns the functions of a package, or the methods of one of its types, that the table's owner names.
func declared(t *testing.T, p *script.Program, owner string) []*types.Func {
	path, typeName := strings.Replace(owner, "runtime:", Runtime, 1), ""
	if dot := strings.LastIndexByte(path, '.'); dot > strings.LastIndexByte(path, '/') {
		path, typeName = path[:dot], path[dot+1:]
	}
	pkg, err := p.Import(path)
	if err != nil {
		t.Fatalf("%s: %v", owner, err)
	}
	var funcs []*types.Func
	if typeName == "" {
		for _, name := range pkg.Scope().Names() {
			if fn, ok := pkg.Scope().Lookup(name).(*types.Func); ok {
				funcs = append(funcs, fn)
			}
		}
	} else if object := pkg.Scope().Lookup(typeName); object != nil {
		funcs = slices.Collect(types.Unalias(object.Type()).(*types.Named).Methods())
	}
	return funcs
}

// A misspelt name would leave a function unknown, and a wrong argument number would hide a write.
func TestTableMatchesTheLibraries(t *testing.T) {
	p, err := script.Parse(map[string]string{"main.go": "package main\nfunc main() {}"})
	if err != nil {
		t.Fatal(err)
	}
	for key, spec := range table {
		dot := strings.LastIndexByte(key, '.')
		if owner := key[:dot]; owner == "interface" || strings.HasPrefix(owner, "gonum.org/") {
			continue
		}
		funcs := slices.DeleteFunc(declared(t, p, key[:dot]), func(fn *types.Func) bool { return !fn.Exported() || Describe(fn) != spec })
		prefix, _ := strings.CutSuffix(key[dot+1:], "*")
		if !slices.ContainsFunc(funcs, func(fn *types.Func) bool { return strings.HasPrefix(fn.Name(), prefix) }) {
			t.Errorf("%s describes no function", key)
		}
		for _, fn := range funcs {
			arguments := fn.Signature().Params().Len()
			if fn.Signature().Recv() != nil {
				arguments++
			}
			if last := slices.Max(slices.Concat(spec.Writes, spec.Uses, []int{spec.Fills})); last >= arguments {
				t.Errorf("%s has no argument %d", fn.FullName(), last)
			}
		}
	}
}

// A wildcard must not claim that a function which fills a buffer writes nothing.
func TestAppendersWrite(t *testing.T) {
	p, err := script.Parse(map[string]string{"main.go": "package main\nfunc main() {}"})
	if err != nil {
		t.Fatal(err)
	}
	for key, spec := range table {
		owner, wild := strings.CutSuffix(key, ".*")
		if !wild {
			continue
		}
		for _, fn := range declared(t, p, owner) {
			fills := slices.ContainsFunc([]string{"Append", "Put", "Read", "Unmarshal", "Encode"}, func(verb string) bool {
				return strings.HasPrefix(fn.Name(), verb)
			})
			if fills && Describe(fn) == spec && len(spec.Writes) == 0 {
				t.Errorf("%s falls under %s, which writes no argument", fn.FullName(), key)
			}
		}
	}
}
