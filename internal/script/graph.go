package script

import (
	"bytes"
	"cmp"
	"go/types"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// Displaced returns the helpers that need copies: those that were rewritten, and those that import one. If there are any, and
// some helper is internal to a part of the module, it returns all, since a copy might not be allowed to import that one.
func (p *Program) Displaced() (displaced []*Package) {
	for _, pkg := range p.Packages {
		if pkg != p.Main && (pkg.Rewritten || slices.ContainsFunc(pkg.Types.Imports(), func(imported *types.Package) bool {
			return slices.Contains(displaced, p.Package(imported.Path()))
		})) {
			displaced = append(displaced, pkg)
		}
	}
	if helpers := p.Packages[:len(p.Packages)-1]; displaced != nil && slices.ContainsFunc(helpers, func(pkg *Package) bool {
		return len(Guardian(pkg.Types.Path())) > len(pkg.Module)
	}) {
		return helpers
	}
	return displaced
}

// Guardian returns the path within which a package may be imported: that before its last "internal", or "" for anywhere.
func Guardian(importPath string) string {
	return importPath[:max(strings.LastIndex(importPath+"/", "/internal/"), 0)]
}

// loaded returns what the go command said of any package of the script, or nil.
func (p *Program) loaded(path string) *Library {
	return cmp.Or(p.library.listed[path], p.library.own[path])
}

// Dependencies returns a package and all that it imported, at any depth, when the script was loaded.
func (p *Program) Dependencies(path string) []string {
	paths, seen := []string{path}, map[string]bool{path: true}
	for i := 0; i < len(paths); i++ {
		if l := p.loaded(paths[i]); l != nil {
			for _, imported := range l.Imports {
				if !seen[imported] {
					paths, seen[imported] = append(paths, imported), true
				}
			}
		}
	}
	return paths
}

// PackageOrder returns the loaded script's packages in the order in which it initialises them.
//
// The linker takes, again and again, the first by symbol name of those whose imports are done. Unlike the language's rule, it
// neither lists nor waits for a package for which the compiler has made no task, having found nothing to run in it or its imports.
func (p *Program) PackageOrder() ([]string, error) {
	const task = "..inittask"
	var unread error
	known := map[string]bool{}
	var hasTask func(path string) bool
	hasTask = func(path string) bool {
		has, ok := known[path]
		if l := p.loaded(path); !ok && l != nil {
			if has = slices.ContainsFunc(l.Imports, hasTask); !has && l.Export != "" {
				archive, err := os.ReadFile(l.Export)
				has, unread = bytes.Contains(archive, []byte(task)), cmp.Or(unread, err)
			}
			known[path] = has
		}
		return has
	}
	waiting := slices.AppendSeq(slices.Collect(maps.Keys(p.library.listed)), maps.Keys(p.library.own))
	waiting = slices.DeleteFunc(waiting, func(path string) bool { return !hasTask(path) })
	slices.SortFunc(waiting, func(a, b string) int { return strings.Compare(SymbolPrefix(a)+task, SymbolPrefix(b)+task) })
	var order []string
	for waiting = slices.Compact(waiting); len(waiting) > 0; {
		next := slices.IndexFunc(waiting, func(path string) bool {
			return !slices.ContainsFunc(p.loaded(path).Imports, func(imported string) bool { return known[imported] })
		})
		order, known[waiting[next]] = append(order, waiting[next]), false
		waiting = slices.Delete(waiting, next, next+1)
	}
	return order, unread
}

// SymbolPrefix returns how the linker spells an import path in the names of a package's symbols.
func SymbolPrefix(importPath string) string {
	dir, name := path.Split(importPath)
	return dir + strings.ReplaceAll(name, ".", "%2e")
}
