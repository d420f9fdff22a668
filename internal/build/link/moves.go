package link

import (
	"fmt"
	"go/types"
	"path"
	"path/filepath"
	"strings"

	"github.com/makeparallel/makeparallel/internal/build/output"
	"github.com/makeparallel/makeparallel/internal/script"
)

// helpersFolder is where, below the main package, the copies of helper packages go.
const helpersFolder = "internal/helpers"

// movedPackages gives the subfolder of each package that is written out. Only the displaced helpers are, unless the target is
// in another module, which may not be able to import the rest.
func movedPackages(p *script.Program, target string) map[*script.Package]string {
	moving := p.Displaced()
	if len(moving) > 0 && !isWithin(target, moving[0].Module) {
		moving = p.Packages[:len(p.Packages)-1]
	}
	moved := map[*script.Package]string{p.Main: "."}
	for _, pkg := range moving {
		elements := strings.Split(strings.TrimPrefix(pkg.Types.Path(), pkg.Module), "/")
		for i, element := range elements {
			if element == "internal" {
				elements[i] = "internal_" // the script must still be allowed to import it
			}
		}
		moved[pkg] = path.Join(helpersFolder, path.Join(elements...))
	}
	return moved
}

func isWithin(importPath, root string) bool {
	return root == "" || strings.HasPrefix(importPath+"/", root+"/")
}

// stamps returns a file that gives the string variables of a moved helper their old symbols, by which the linker's -X sets
// them. It is nil if there are none.
func stamps(pkg *script.Package, header string) []byte {
	var text []byte
	for _, name := range pkg.Types.Scope().Names() {
		if v, ok := pkg.Types.Scope().Lookup(name).(*types.Var); ok && types.Identical(v.Type(), types.Typ[types.String]) {
			text = fmt.Appendf(text, "//go:linkname %s %s.%[1]s\n", name, script.SymbolPrefix(pkg.Types.Path()))
		}
	}
	if text == nil {
		return nil
	}
	return fmt.Appendf(nil, "%s\n\npackage %s\n\nimport _ \"unsafe\"\n\n// The linker's -X flag finds these under the package's original path.\n\n%s", header, pkg.Types.Name(), text)
}

// bridge returns a path by which a helper that stays in place can import, for its initialisation, an internal package of
// its module. It adds to files the packages that lead there.
func bridge(files output.Files, from *script.Package, to string) string {
	if from.Module == "" {
		return to
	}
	root := strings.TrimSuffix(from.Dir, filepath.FromSlash(strings.TrimPrefix(from.Types.Path(), from.Module)))
	for !isWithin(from.Types.Path(), script.Guardian(to)) && isWithin(script.Guardian(to), from.Module) {
		via := path.Join(script.Guardian(to), "makeparallel_"+strings.ReplaceAll(strings.TrimPrefix(to, script.Guardian(to)+"/"), "/", "_"))
		files[filepath.Join(root, strings.TrimPrefix(via, from.Module), "bridge.go")] = fmt.Appendf(nil, "package bridge\n\nimport _ %q\n", to)
		to = via
	}
	return to
}
