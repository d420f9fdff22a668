package bundle

import (
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/makeparallel/makeparallel"
)

// parquet is the one wrapped module whose packages need others: those that go.mod
// lists as indirect, and those that it shares with the command. Leaving them out
// for the rest lets scripts build from what installing the command downloaded.
const parquet = "github.com/parquet-go/parquet-go"

var sharedWithParquet = []string{"github.com/klauspost/compress", "golang.org/x/sys"}

// Requirements are the published modules that some runtime packages need.
type Requirements struct {
	Direct, Indirect []module.Version
	Packages         []string // those of Direct that are imported
}

// Require returns what pkgs need, at the versions that the runtime was tested with.
func Require(pkgs []*Package) (Requirements, error) {
	var r Requirements
	text, err := fs.ReadFile(makeparallel.Source(), "go.mod")
	if err != nil {
		return r, err
	}
	mod, err := modfile.ParseLax("go.mod", text, nil)
	if err != nil {
		return r, err
	}
	for _, pkg := range pkgs {
		for _, imported := range pkg.Imports {
			if !IsStandard(imported) && !IsRuntime(imported) && !slices.Contains(r.Packages, imported) {
				r.Packages = append(r.Packages, imported)
			}
		}
	}
	for _, req := range mod.Require {
		provides := func(importPath string) bool { return strings.HasPrefix(importPath+"/", req.Mod.Path+"/") }
		if slices.ContainsFunc(r.Packages, provides) {
			r.Direct = append(r.Direct, req.Mod)
		} else if req.Indirect || slices.Contains(sharedWithParquet, req.Mod.Path) {
			r.Indirect = append(r.Indirect, req.Mod)
		}
	}
	if !slices.ContainsFunc(r.Direct, func(m module.Version) bool { return m.Path == parquet }) {
		r.Indirect = nil
	}
	return r, nil
}

// AddTo lists the requirements in a go.mod file.
func (r Requirements) AddTo(mod *modfile.File) {
	for _, m := range r.Direct {
		mod.AddNewRequire(m.Path, m.Version, false)
	}
	for _, m := range r.Indirect {
		mod.AddNewRequire(m.Path, m.Version, true)
	}
}

// Sums returns the go.sum file for the requirements, which is empty if there are none.
func (r Requirements) Sums() []byte {
	all, _ := fs.ReadFile(makeparallel.Source(), "go.sum") // it is embedded by name
	var sums []byte
	for line := range strings.Lines(string(all)) {
		needed := func(m module.Version) bool { return strings.HasPrefix(line, m.Path+" ") }
		if len(r.Indirect) > 0 || slices.ContainsFunc(r.Direct, needed) {
			sums = append(sums, line...)
		}
	}
	return sums
}
