package link

import (
	"fmt"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"

	"github.com/makeparallel/makeparallel/codegen/layout"
	"github.com/makeparallel/makeparallel/internal/build/output"
	"github.com/makeparallel/makeparallel/internal/script"
)

// guards returns, for each file that build constraints have kept from the analysis, one with the same constraints that
// does not compile. So the folder cannot be built as a program that it was not generated from.
func guards(p *script.Program, from string) output.Files {
	files := output.Files{}
	for _, pkg := range p.Packages {
		for _, name := range pkg.Excluded {
			syntax, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.PackageClauseOnly|parser.ParseComments)
			if err != nil || syntax.Name.Name != pkg.Types.Name() || strings.HasSuffix(name, "_test.go") {
				continue // It could be in no build.
			}
			condition := layout.ConstraintOf(syntax)
			if condition != nil && condition.String() == "ignore" {
				continue
			}
			said := fmt.Sprintf("%s was left out of this program; generate it again with the tags, GOOS and GOARCH of this build",
				filepath.Join(filepath.Base(pkg.Dir), filepath.Base(name)))
			files[fmt.Sprintf("without%d-%s", len(files)+1, filepath.Base(name))] = fmt.Appendf(layout.Preamble(output.Header(from), condition),
				"package main\n\nvar _ int = %q\n", filepath.ToSlash(said))
		}
	}
	return files
}
