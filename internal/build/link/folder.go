package link

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/makeparallel/makeparallel/internal/build/bundle"
	"github.com/makeparallel/makeparallel/internal/build/gomod"
	"github.com/makeparallel/makeparallel/internal/build/output"
	"github.com/makeparallel/makeparallel/internal/script"
)

// runtimeFolder holds the runtime of a generated folder that is a module. In the user's module, it starts the name of each copy.
const runtimeFolder = "internal/makeparallel"

// A Folder is a generated main package that the go command can build as it stands.
type Folder struct {
	// Trees holds the package, then the copies of the runtime in its module that change with it.
	Trees []output.Tree
	// Missing lists what the user must add to the module's go.mod, which is never edited.
	Missing []module.Version
	// Imports lists the packages of other modules that the folder needs beyond the script's own imports.
	Imports []string
}

// A User says how the go command sees modules.
type User interface {
	Module(dir string) (*gomod.Module, error)
	SharesRuntime(*gomod.Module) bool
}

// ForFolder links p for the folder dir. The runtime is imported directly by a module that
// shares it, and copied into any other. Outside a module, the folder becomes one.
func ForFolder(u User, p *script.Program, dir, from string) (*Folder, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	m, err := u.Module(abs)
	if err == nil && m != nil && m.Dir == abs && output.IsGenerated(m.Text) {
		m, err = u.Module(filepath.Dir(abs))
	}
	if err != nil {
		return nil, err
	}
	t := Target{SourceDir: func(sub, source string) string {
		rel, _ := filepath.Rel(filepath.Join(abs, sub), source) // on another volume, directives name no folder
		return filepath.ToSlash(rel)
	}}
	if m == nil {
		return asModule(p, dir, filepath.Base(abs), t, from)
	}

	t.ImportPath, t.GoVersion, t.Runtime = m.ImportPath(abs), m.GoVersion(), bundle.Runtime
	if err := module.CheckImportPath(t.ImportPath); err != nil {
		return nil, fmt.Errorf("%w; choose another folder with -o", err)
	}
	direct := u.SharesRuntime(m)
	if !direct {
		t.Runtime = path.Join(m.Path(), ownCopy()) + "/"
	}
	program, err := Link(p, t, from)
	if err != nil {
		return nil, err
	}
	needs, err := bundle.Require(program.Runtime)
	if err != nil {
		return nil, err
	}
	maps.Copy(program.Files, guards(p, from))
	tree := programTree(m, abs, program.Files)
	tree.Dir = dir
	folder := &Folder{
		Trees:   []output.Tree{tree},
		Missing: slices.DeleteFunc(needs.Direct, func(need module.Version) bool { return m.Requires(need.Path) }),
		Imports: needs.Packages,
	}
	copied := program.Runtime
	if direct {
		copied = nil
		for _, pkg := range program.Runtime {
			folder.Imports = append(folder.Imports, pkg.Path)
		}
	}
	// Messages read better with a relative path, but one that climbs may pass through a symbolic link.
	up, _ := filepath.Rel(abs, m.Dir)
	root := filepath.Join(dir, up)
	if root != "." {
		root = m.Dir
	}
	copies, err := runtimeCopies(m, root, abs, copied, t)
	folder.Trees = append(folder.Trees, copies...)
	return folder, err
}

// programTree returns the tree of a generated program whose folder has the absolute path dir.
func programTree(m *gomod.Module, dir string, files output.Files) output.Tree {
	if dir == m.Dir { // the rest of internal holds the copies of the runtime
		return output.Tree{Dir: dir, Below: helpersFolder, Files: files}
	}
	return output.Tree{Dir: dir, Below: "internal", Files: files}
}

func asModule(p *script.Program, dir, name string, t Target, from string) (*Folder, error) {
	if paths := p.ModuleImports(); len(paths) > 0 {
		return nil, fmt.Errorf("%s is outside any module, but the script imports %s; choose a folder in the script's module with -o",
			dir, paths[0])
	}
	if t.ImportPath = "generated/" + name; module.CheckImportPath(t.ImportPath) != nil {
		t.ImportPath = "generated/program"
	}
	t.GoVersion, t.Runtime = bundle.GoVersion, path.Join(t.ImportPath, runtimeFolder)+"/"
	program, err := Link(p, t, from)
	if err != nil {
		return nil, err
	}
	runtime, err := runtimeFiles(program.Runtime, t)
	if err != nil {
		return nil, err
	}
	needs, err := bundle.Require(program.Runtime)
	if err != nil {
		return nil, err
	}
	files := guards(p, from)
	maps.Copy(files, program.Files)
	for name, text := range runtime {
		files[path.Join(runtimeFolder, name)] = text
	}
	header := output.Header(from)
	if sums := needs.Sums(); len(sums) > 0 {
		header, files["go.sum"] = output.Header(from, "go.sum"), sums
	}
	text := fmt.Sprintf("%s\n\nmodule %s\n\ngo %s.0\n", header, t.ImportPath, strings.TrimPrefix(t.GoVersion, "go"))
	mod, err := modfile.Parse("go.mod", []byte(text), nil)
	if err != nil {
		return nil, err
	}
	needs.AddTo(mod)
	files["go.mod"] = modfile.Format(mod.Syntax)
	return &Folder{Trees: []output.Tree{{Dir: dir, Below: "internal", Files: files}}}, nil
}
