// Package bundle reads the copy of the runtime that is embedded in the command.
package bundle

import (
	"crypto/sha256"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/makeparallel/makeparallel"
)

const (
	// Version is the release of the command and its runtime. It is a constant, not a commit's
	// name, so that generated files change only from one release to the next.
	Version = "0.2.0"
	// GoVersion is the language version in which the runtime is written.
	GoVersion = "go1.26"
	// Module is the path of makeparallel's own module.
	Module = "github.com/makeparallel/makeparallel"
	// Runtime is the prefix of the runtime's import paths.
	Runtime = Module + "/runtime/"
)

// A Package is one package of the runtime, for every platform, without its tests.
type Package struct {
	Path    string
	Files   map[string][]byte // by base name
	Imports []string          // sorted
}

// IsRuntime reports whether the import path names a package of the runtime.
func IsRuntime(importPath string) bool { return strings.HasPrefix(importPath, Runtime) }

// IsStandard reports whether an import path found in the runtime or in generated code
// names a standard package. It does not hold for users' modules, whose paths need no dot.
func IsStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".")
}

// Open returns the runtime package with the given import path.
func Open(importPath string) (*Package, error) {
	dir := strings.TrimPrefix(importPath, Module+"/")
	entries, _ := fs.ReadDir(makeparallel.Source(), dir) // a missing folder is reported below, as an empty one is
	pkg := &Package{Path: importPath, Files: map[string][]byte{}}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !isSource(name) {
			continue
		}
		text, err := fs.ReadFile(makeparallel.Source(), path.Join(dir, name))
		if err != nil {
			return nil, err
		}
		if path.Ext(name) == ".go" {
			file, err := parser.ParseFile(token.NewFileSet(), path.Join(dir, name), text, parser.ImportsOnly)
			if err != nil {
				return nil, err
			}
			if file.Name.Name == "main" { // a generator kept beside its output
				continue
			}
			for _, spec := range file.Imports {
				imported, _ := strconv.Unquote(spec.Path.Value)
				pkg.Imports = append(pkg.Imports, imported)
			}
		}
		pkg.Files[name] = text
	}
	if len(pkg.Files) == 0 {
		return nil, fmt.Errorf("the runtime has no package %s", importPath)
	}
	slices.Sort(pkg.Imports)
	pkg.Imports = slices.Compact(pkg.Imports)
	return pkg, nil
}

// Closure returns the runtime packages among imports and all those that they import, sorted by path.
func Closure(imports []string) ([]*Package, error) {
	found := map[string]*Package{}
	for queue := slices.Clone(imports); len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; IsRuntime(next) && found[next] == nil {
			pkg, err := Open(next)
			if err != nil {
				return nil, err
			}
			found[next] = pkg
			queue = append(queue, pkg.Imports...)
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *Package) int { return strings.Compare(a.Path, b.Path) }), nil
}

// Files returns the source of every runtime package, by path from the module's root.
func Files() (map[string][]byte, error) { return filesOf(makeparallel.Source()) }

func filesOf(module fs.FS) (map[string][]byte, error) {
	files := map[string][]byte{}
	err := fs.WalkDir(module, "runtime", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isSource(name) {
			files[name], err = fs.ReadFile(module, name)
		}
		return err
	})
	return files, err
}

// Digest returns eight hexadecimal digits that tell this runtime from any other.
var Digest = sync.OnceValue(func() string { return DigestOf(makeparallel.Source()) })

// DigestOf is Digest for the runtime in another copy of this module.
func DigestOf(module fs.FS) string {
	files, _ := filesOf(module) // one that cannot be read in full gets another digest
	hash := sha256.New()
	fmt.Fprintln(hash, Version) // copies carry it in their headers
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(hash, "%q %d\n%s", name, len(files[name]), files[name])
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:4])
}

func isSource(name string) bool {
	return slices.Contains([]string{".go", ".s", ".h"}, path.Ext(name)) && !strings.HasSuffix(name, "_test.go")
}
