package script

import (
	"bytes"
	"cmp"
	"go/parser"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"
)

// A Library is a package that is never rewritten. It is known by its export data, and its source is read on demand.
type Library struct {
	Path, Name string
	Standard   bool
	// Version is that of its module. It is empty in the standard library, and Unversioned in a folder of the user's.
	Version string
	Imports []string
	// Export is the file of its export data. The go command names that after all that went into it.
	Export string

	files     []string
	goVersion string
	aliases   map[string]string
	mentions  sync.Map // from words, joined, to the answer of Mentions
}

// Unversioned is the version of a module whose source may be anything.
const Unversioned = "(devel)"

func libraryOf(pkg *packages.Package) *Library {
	l := &Library{
		Path: pkg.PkgPath, Name: pkg.Name, Standard: pkg.Module == nil, Export: pkg.ExportFile,
		files: pkg.CompiledGoFiles, goVersion: versionOf(pkg), aliases: aliasesOf(pkg),
	}
	if m := pkg.Module; m != nil && m.Replace != nil {
		l.Version = Unversioned
	} else if m != nil {
		l.Version = cmp.Or(m.Version, Unversioned)
	}
	for _, written := range slices.Sorted(maps.Keys(pkg.Imports)) {
		l.Imports = append(l.Imports, pkg.Imports[written].PkgPath)
	}
	return l
}

// Library returns the library with the given import path, or nil if that is the user's, the runtime's or not imported.
func (p *Program) Library(path string) *Library { return p.library.listed[path] }

// ModuleImports returns the packages that the script needs besides the standard library and the runtime.
func (p *Program) ModuleImports() []string {
	var paths []string
	for _, imported := range p.Main.Types.Imports() {
		if l := p.Library(imported.Path()); p.Package(imported.Path()) != nil || l != nil && !l.Standard {
			paths = append(paths, imported.Path())
		}
	}
	return paths
}

// Alone returns the script as it was loaded, but with every other package as a library.
func (p *Program) Alone() (*Program, error) {
	l := newLibrary(p.library.config, p.Fset, p.Sizes)
	maps.Copy(l.listed, p.library.listed)
	maps.Copy(l.listed, p.library.own)
	alone, main := &Program{Fset: p.Fset, Sizes: p.Sizes, library: l}, *p.Main
	return alone, alone.add(&main, p.Main.Types.Path())
}

// Size returns the number of bytes in the library's source.
func (l *Library) Size() (size int64) {
	for _, name := range l.files {
		if info, err := os.Stat(name); err == nil {
			size += info.Size()
		}
	}
	return size
}

// Mentions reports whether the library's source may have any of the words.
func (l *Library) Mentions(words []string) bool {
	key := strings.Join(words, " ")
	if found, ok := l.mentions.Load(key); ok {
		return found.(bool)
	}
	found := slices.ContainsFunc(l.files, func(name string) bool {
		text, err := os.ReadFile(name)
		return err != nil || slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
	})
	l.mentions.Store(key, found)
	return found
}

// Open type-checks a library from source, as the Main of a program of its own. Its objects are not those that p knows
// it by, but those of the packages that it imports are.
func (p *Program) Open(l *Library) (*Program, error) {
	pkg := &Package{GoVersion: l.goVersion, aliases: l.aliases}
	for _, name := range l.files {
		syntax, err := parser.ParseFile(p.Fset, name, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		pkg.Files = append(pkg.Files, &File{Name: name, Syntax: syntax})
	}
	opened := &Program{Fset: p.Fset, Sizes: p.Sizes, library: p.library, Main: pkg}
	return opened, opened.add(pkg, l.Path)
}
