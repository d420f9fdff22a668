package compile

import (
	"fmt"
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/script"
)

// started makes each package that generated code has tied to the runtime import
// runtime/start, so that the settings apply before any of its initialisers runs.
func started(p *script.Program) (*script.Program, error) {
	e := p.Edit()
	for _, pkg := range p.Packages {
		var host *script.File
		for _, file := range pkg.Files {
			// An added file is preferred, to leave the user's text as it was.
			if pkg.Rewritten && slices.ContainsFunc(file.Syntax.Imports, importsRuntime) && (host == nil || file.Added && !host.Added) {
				host = file
			}
		}
		if host != nil {
			e.Insert(host.Syntax.Name.End(), fmt.Sprintf("; import _ %q", library.Runtime+"start"))
		}
	}
	return e.Apply()
}

func importsRuntime(spec *ast.ImportSpec) bool {
	path, _ := strconv.Unquote(spec.Path.Value) // It has been parsed.
	return strings.HasPrefix(path, library.Runtime)
}
