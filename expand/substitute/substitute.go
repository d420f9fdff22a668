// Package substitute turns slices into chunk.List and maps of slices into chunk.Groups, so that a script which loads
// everything and then groups it runs within the memory budget.
//
// A web is the variables, parameters and results that one slice or map passes through. Changing their type is right
// only if the script cannot tell. These are the ways in which it could, and what prevents each:
//
//   - Two copies of a slice share elements and spare capacity. So a copy made while the original is still needed is
//     never appended to or collected, and no block is freed while another copy may read it.
//   - Any use but append, len, range and hand-over needs the real slice. It is collected once, where the list is no
//     longer needed, and has the capacity and nil-ness that the script's would have had.
//   - Get returns a copy of a group, so a change to it would be lost. Either no group is ever changed, or each is read
//     just once, by a loop over keys that are known to differ.
//   - Equal keys must be alike, which rules out floats and interfaces.
//   - An operator becomes a call, and Go orders calls differently. So no later call in the statement may write what
//     the operator reads.
//   - A described source is read before anything else happens. It streams only if whatever is visible first loads
//     the rest.
//
// The analysis (lists.go, groups.go, fuse.go, lazy.go, early.go) changes nothing, and the edits (edit*.go) decide nothing.
package substitute

import (
	"fmt"
	"go/token"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/datadesc/readergen"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// Options are what earlier phases and the user have said.
type Options struct {
	Sources   []readergen.Source
	Untouched func(token.Pos) bool // the code must stay as written
	Cluster   bool                 // the program is for the mpi engine
}

// Rewrite returns p with every web that can be chunked rewritten. It adds to pl the variables that it considered, and
// the loops that it has made parallel, which need no stage.
func Rewrite(facts *analysis.Facts, o Options, pl *plan.Plan) *script.Program {
	p := facts.Script
	if !p.Main.Own || facts.Unsafe != nil {
		return p
	}
	run := newRun(facts.Points)
	editor := p.Edit()
	changed := false
	before := *pl
	for _, pkg := range p.Packages {
		if pkg.Own {
			g := newGraph(newSyntax(p, pkg), run, o)
			g.decideLists()
			g.decideGroups()
			g.decideFusion()
			g.decideLaziness()
			g.decideEarliness()
			g.report(pl)
			changed = g.edit(editor) || changed
		}
	}
	if !changed {
		return p
	}
	next, err := editor.Apply()
	if err != nil {
		// The new types do not fit somewhere, as when a name that they need is hidden. The script is still right as it is.
		*pl = before
		pl.Notes = append(pl.Notes, plan.Note{
			Pos:  p.Fset.Position(p.Main.Files[0].Syntax.Package),
			Text: fmt.Sprintf("every variable is held whole, because the chunked form does not compile: %v", err),
		})
		return p
	}
	return next
}
