package compile

import (
	"fmt"
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/codegen/distribute"
	"github.com/makeparallel/makeparallel/internal/script"
)

// startRuntime makes each package that generated code has tied to the runtime import
// runtime/start, so that the settings apply before any of its initialisers runs.
func startRuntime(u *unit) (err error) {
	p := u.program
	if u.OnCluster() {
		if p, err = distribute.InitialiseLibrariesFirst(p); err != nil {
			return err
		}
	}
	e := p.Edit()
	for _, pkg := range p.Packages {
		var host *script.File
		for _, file := range pkg.Files {
			// An added file is preferred, to leave the user's text as it was.
			if pkg.Rewritten && slices.ContainsFunc(file.Syntax.Imports, importsRuntime) && (host == nil || file.Added && !host.Added) {
				host = file
			}
		}
		if host == nil && u.Timed && pkg == p.Main && pkg.Own {
			host = pkg.Files[0]
		}
		if host != nil {
			e.Insert(host.Syntax.Name.End(), fmt.Sprintf("; import _ %q", library.Runtime+"start"))
		}
	}
	u.program, err = e.Apply()
	return err
}

func importsRuntime(spec *ast.ImportSpec) bool {
	path, _ := strconv.Unquote(spec.Path.Value) // It has been parsed.
	return strings.HasPrefix(path, library.Runtime)
}
