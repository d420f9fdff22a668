package normalise

import (
	"go/ast"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
)

// findDecodings finds the calls by which a library decodes all of a file's records, where it may do so in batches.
func (a *analyzer) findDecodings() {
	refused := map[*ast.CallExpr]bool{}
	for site := range a.Points.Sites() {
		call, _ := site.Stmt.Node.(*ast.CallExpr)
		if call == nil || len(call.Args) != 2 || len(site.Stmt.Args) != 2 || !a.Editable(site) {
			continue
		}
		pkg, _ := a.Script.FileOf(call.Pos())
		d, ok := library.DecodingOf(site.Stmt, pkg.Info.TypeOf(call.Args[0]), pkg.Info.TypeOf(call.Args[1]))
		if !ok {
			continue
		}
		// The records are read ahead of a callback, which must not change them meanwhile.
		refused[call] = refused[call] || d.Callback && (a.Unnoted || slices.ContainsFunc(site.Callees(), func(f *pointsto.Frame) bool {
			return a.ChangesFiles(pointsto.Site{Frame: f})
		}))
		if !slices.ContainsFunc(a.Decodings, func(known iteration.Decoding) bool { return known.Site == call }) &&
			!a.Directives.Covers(directive.Serial, call.Pos()) && a.DecodesAlone(d.Row) {
			a.Decodings = append(a.Decodings, iteration.Decoding{Site: call, Decoding: d})
		}
	}
	a.Decodings = slices.DeleteFunc(a.Decodings, func(d iteration.Decoding) bool { return refused[d.Site] || a.reconfigures(d.Batch.Path) })
}

// reconfigures reports whether the script, or another library, may have told a decoder's package how to read.
func (a *analyzer) reconfigures(decoder string) bool {
	var paths []string
	for _, pkg := range a.Script.Packages {
		for _, object := range pkg.Info.Uses {
			if library.ReconfiguresDecoding(object) {
				return true
			}
		}
		for _, imported := range pkg.Types.Imports() {
			paths = append(paths, imported.Path())
		}
	}
	for i := 0; i < len(paths); i++ {
		if l := a.Script.Library(paths[i]); l != nil && !l.Standard {
			if slices.Contains(l.Imports, decoder) {
				return true
			}
			paths = append(paths, slices.DeleteFunc(slices.Clone(l.Imports), func(path string) bool { return slices.Contains(paths, path) })...)
		}
	}
	return false
}
