package script

import (
	"bufio"
	"bytes"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"

	"github.com/makeparallel/makeparallel/internal/build/bundle"
)

// A library imports the packages that have no syntax: the standard library and other people's modules, from export
// data, and the runtime, from the declarations in its embedded source.
type library struct {
	config Config
	fset   *token.FileSet
	sizes  types.Sizes
	listed map[string]*Library // by import path
	own    map[string]*Library // the packages that have syntax, as they would be known without
	loaded map[string]*types.Package
}

func newLibrary(c Config, fset *token.FileSet, sizes types.Sizes) *library {
	return &library{c, fset, sizes, map[string]*Library{}, map[string]*Library{}, map[string]*types.Package{"unsafe": types.Unsafe}}
}

// knownExports remembers export data files for the life of the process, for each Config.Env.
var knownExports = struct {
	sync.Mutex
	files map[exportKey]*Library
}{files: map[exportKey]*Library{}}

type exportKey struct{ env, path string }

// prefetch finds the export data that importing paths will need, with at most one run of the go command.
func (l *library) prefetch(paths []string) error {
	runtime, err := bundle.Closure(slices.DeleteFunc(slices.Clone(paths), l.has))
	if err != nil {
		return err
	}
	for _, pkg := range runtime {
		paths = slices.Concat(paths, pkg.Imports)
	}

	knownExports.Lock()
	defer knownExports.Unlock()
	env := strings.Join(l.config.Env, "\x00")
	var missing []string
	for _, path := range paths {
		if bundle.IsStandard(path) && path != "unsafe" && l.listed[path] == nil {
			if l.recall(env, path); l.listed[path] == nil {
				missing = append(missing, path)
			}
		}
	}
	if len(missing) == 0 {
		return nil
	}
	roots, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedExportFile | packages.NeedCompiledGoFiles,
		Dir:  l.config.Dir,
		Env:  append(os.Environ(), l.config.Env...),
	}, missing...)
	if err != nil {
		return goError(err)
	}
	for pkg := range packages.Postorder(roots) {
		l.listed[pkg.PkgPath] = libraryOf(pkg)
		knownExports.files[exportKey{env, pkg.PkgPath}] = l.listed[pkg.PkgPath]
	}
	return nil
}

// recall lists a standard package that this process has met before, with all that it imports. knownExports is locked.
func (l *library) recall(env, path string) {
	if known := knownExports.files[exportKey{env, path}]; known != nil && l.listed[path] == nil {
		l.listed[path] = known
		for _, imported := range known.Imports {
			l.recall(env, imported)
		}
	}
}

func (l *library) has(path string) bool { return l.loaded[path] != nil && l.loaded[path].Complete() }

// Import implements types.Importer for the paths that prefetch was given.
func (l *library) Import(path string) (*types.Package, error) {
	switch {
	case l.has(path):
		return l.loaded[path], nil
	case bundle.IsRuntime(path):
		return l.importRuntime(path)
	case l.listed[path] == nil:
		return nil, fmt.Errorf("%s is neither a standard package nor one that the script imports", path)
	}
	f, err := os.Open(l.listed[path].Export)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	buffered := bufio.NewReader(f)
	var data io.Reader = buffered
	if start, _ := buffered.Peek(len("!<arch>")); string(start) == "!<arch>" {
		//lint:ignore SA1019 Before Go 1.28, export data comes inside the compiler's archive.
		if data, err = gcexportdata.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	return gcexportdata.Read(data, l.fset, l.loaded, path)
}

func (l *library) importRuntime(path string) (*types.Package, error) {
	source, err := bundle.Open(path)
	if err != nil {
		return nil, err
	}
	// The runtime's API is the same on every platform, so any one choice of files will do.
	platform := build.Default
	platform.JoinPath = func(elems ...string) string { return elems[len(elems)-1] }
	platform.OpenFile = func(name string) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(source.Files[name])), nil
	}
	var files []*ast.File
	for _, name := range slices.Sorted(maps.Keys(source.Files)) {
		if match, _ := platform.MatchFile("", name); !match || !strings.HasSuffix(name, ".go") {
			continue
		}
		file, err := parser.ParseFile(l.fset, path+"/"+name, source.Files[name], parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	// Errors are expected: the published modules that some packages wrap cannot be imported here.
	// They appear in no exported signature.
	config := types.Config{Importer: l, Sizes: l.sizes, IgnoreFuncBodies: true, Error: func(error) {}}
	l.loaded[path], _ = config.Check(path, l.fset, files, nil)
	return l.loaded[path], nil
}
