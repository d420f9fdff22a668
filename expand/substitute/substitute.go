// Package substitute takes a script's facts, and replaces values whose every use is known by runtime values with the
// same behaviour. It goes value by value: another of the same type is left as it is.
//
// What can stand for what is in the table of library.Form. Each operation on a value passes one test (check.go), and is
// replaced by one rewriter (rewrite.go). Values are of two kinds, which differ in how their operations are found.
//
// Readers and writers keep their types. Their operations are the statements that touch their points-to objects, and they
// are substituted only for a stage that needs it: see [Objects].
//
// Slices and maps of slices become chunk.List and chunk.Groups, so that a script which loads everything and then groups it
// runs within the memory budget: see [Rewrite]. A nil slice has no object, and a declaration has one type whatever it
// holds. So these are followed through the slots that they pass through: variables, parameters, results and fields.
//
//	var rows []row                             var rows chunk.List[row, rowCodec]
//	for in.Scan() {                            for in.Scan() {
//		rows = append(rows, parse(in))             rows = rows.Append(parse(in))
//	}                                          }
//	for _, r := range rows {                   for pass := rows.Drain(); pass.Next(); { r := pass.Value();
//
// These are the ways in which the script could tell, and what prevents each:
//
//   - Two copies of a slice share elements and spare capacity. So a copy made while the original is still needed is
//     never appended to or collected, and no block is freed while another copy may read it.
//   - Any use that the table lacks needs the real slice. It is collected once, where the list is no longer needed, and
//     has the type, capacity and nil-ness that the script's would have had.
//   - A field is copied with its struct, and is seen by whatever looks into that.
//   - Get returns a copy of a group, so a change to it would be lost. Either no group is ever changed, or each is read
//     just once, by a loop over keys that are known to differ.
//   - Equal keys must be alike, which rules out floats and interfaces.
//   - An operator becomes a call, and Go orders calls differently. So no later call in the statement may write what
//     the operator reads.
//   - A described source is read before anything else happens. It streams only if whatever is visible first loads
//     the rest.
//
// Decisions rest on the facts and the lowered form. Syntax (outline.go) says only where text can be put, and the edits
// (edit*.go) decide nothing.
package substitute

import (
	"fmt"
	"go/token"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/datadesc/readergen"
	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

// Options are what earlier passes and the user have said.
type Options struct {
	Sources   []readergen.Source
	Cluster   bool // the program is for the mpi engine
	KeepTypes bool // of all that another file of the main package could name: its variables, signatures and fields

	tables bool // the slots are followed for [Tables]
}

// Rewrite returns the script with every slice and map that can be chunked rewritten, and the positions of the loops that it
// has handed to the runtime, which need no stage. It adds those loops to pl, and the variables that it considered.
func Rewrite(facts *analysis.Facts, o Options, pl *plan.Plan) (next *script.Program, fused []token.Position) {
	p := facts.Script
	if !p.Main.Own || facts.Unsafe != nil {
		return p, nil
	}
	g := newGraph(facts, o)
	g.decideLists()
	g.decideGroups()
	g.decideFusion()
	g.decideStreaming()
	g.decideEarliness()
	next, err := g.edit()
	if err != nil {
		// Some text has no lowered form, such as a generic function that is never called. The script is still right as it is.
		pl.Notes = append(pl.Notes, plan.Note{
			Pos:  p.Fset.Position(p.Main.Files[0].Syntax.Package),
			Text: fmt.Sprintf("every variable is held whole, because the chunked form does not compile: %v", err),
		})
		return p, nil
	}
	g.report(pl)
	for _, f := range g.fusions {
		fused = append(fused, p.Position(f.loop.Pos()))
	}
	return next, fused
}
