package link

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/internal/build/bundle"
	"github.com/makeparallel/makeparallel/internal/build/gomod"
	"github.com/makeparallel/makeparallel/internal/build/output"
)

// Generated code fits only the runtime that it was generated with. So a module holds one copy for each
// runtime that its programs use, in a folder named by that runtime's digest, and a generation adds packages
// to its own copy only. A copy goes when nothing in the module imports it any more.
//
// Release 0.1.0 has its copy in runtimeFolder itself, and removes what it does not know below that
// folder. The copies stand beside it, so that a colleague's older command cannot break them.

// copyFolder matches the start of a slash-separated path that leads from a module's root into a copy.
var copyFolder = regexp.MustCompile(`^(` + runtimeFolder + `(?:_[0-9a-f]{8})?)(?:/|$)`)

// ownCopy returns the folder, below a module's root, for the runtime that this command holds.
func ownCopy() string { return runtimeFolder + "_" + bundle.Digest() }

// runtimeCopies returns what the module's copies of the runtime should hold once the program in the folder
// dir needs just the given packages of its own copy. The trees' folders are named from root, the module's.
func runtimeCopies(m *gomod.Module, root, dir string, needed []*bundle.Package, t Target) ([]output.Tree, error) {
	onDisk := copiesOnDisk(m)
	imported := map[string][]string{}
	if len(onDisk) > 0 {
		var err error
		if imported, err = importsOfCopies(m, dir); err != nil {
			// Some importer may have been missed, so everything that is there counts as imported.
			for _, folder := range onDisk {
				imported[folder] = packagesIn(filepath.Join(m.Dir, folder))
			}
		}
	}
	// Another version leaves behind the packages of our copy that only the program which it replaced had used. They stay
	// while several copies are in use, or regenerating one job would make the others fail under -check.
	inUse := len(needed) > 0 || imported[ownCopy()] != nil
	if inUse && slices.ContainsFunc(onDisk, func(folder string) bool { return folder != ownCopy() && imported[folder] != nil }) {
		imported[ownCopy()] = append(imported[ownCopy()], packagesIn(filepath.Join(m.Dir, ownCopy()))...)
	}
	var paths []string
	for _, pkg := range needed {
		paths = append(paths, pkg.Path)
	}
	for _, sub := range imported[ownCopy()] {
		if _, err := bundle.Open(bundle.Runtime + sub); err == nil { // a wrong import is for the compiler to report
			paths = append(paths, bundle.Runtime+sub)
		}
	}
	pkgs, err := bundle.Closure(paths)
	if err != nil {
		return nil, err
	}
	t.Runtime = path.Join(m.Path(), ownCopy()) + "/"
	files, err := runtimeFiles(pkgs, t)
	if err != nil {
		return nil, err
	}
	trees := []output.Tree{{Dir: filepath.Join(root, ownCopy()), Below: ".", Files: files}}
	for _, folder := range onDisk {
		if folder != ownCopy() && imported[folder] == nil {
			trees = append(trees, output.Tree{Dir: filepath.Join(root, folder), Below: "."})
		}
	}
	return trees, nil
}

func copiesOnDisk(m *gomod.Module) []string {
	folders, _ := fs.Glob(os.DirFS(m.Dir), runtimeFolder+"*") // the pattern is well formed
	return slices.DeleteFunc(folders, func(folder string) bool { return !copyFolder.MatchString(folder) })
}

// packagesIn lists the folders below dir that hold Go files. One that cannot be read is reported when the copy is written.
func packagesIn(dir string) []string {
	var subs []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path.Ext(name) == ".go" {
			subs = append(subs, path.Dir(name))
		}
		return nil
	})
	return subs
}

// importsOfCopies returns, for each copy, the packages in it that the module's Go files import, whatever
// their build constraints. It leaves out the copies' own files, and the program in dir that is being replaced.
func importsOfCopies(m *gomod.Module, dir string) (map[string][]string, error) {
	imported := map[string][]string{}
	replaced := programTree(m, dir, nil)
	err := fs.WalkDir(os.DirFS(m.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == "vendor" || entry.Name() == ".git"):
			return fs.SkipDir
		case !entry.Type().IsRegular() || path.Ext(name) != ".go":
			return nil
		}
		text, err := os.ReadFile(filepath.Join(m.Dir, name))
		if err != nil {
			return err
		}
		if output.IsGenerated(text) && (copyFolder.MatchString(name) || replaced.Covers(filepath.Join(m.Dir, name))) {
			return nil
		}
		// A file that is being edited may not parse; the imports that do still count.
		file, _ := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		for _, spec := range file.Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value)
			below, inModule := strings.CutPrefix(importPath, m.Path()+"/")
			if match := copyFolder.FindStringSubmatch(below); inModule && match != nil {
				imported[match[1]] = append(imported[match[1]], below[len(match[0]):])
			}
		}
		return nil
	})
	return imported, err
}
