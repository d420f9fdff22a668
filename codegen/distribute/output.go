package distribute

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/expand/stage"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// output returns the text that the ranks may write for themselves, or nil. The runtime does that only where it knows that
// the write succeeds, and has finished before the script goes on. So nothing else may be seen while the stage commits.
func (s staging) output() *stage.Output {
	var outputs []*stage.Piece
	for _, p := range s.Pieces {
		if p.Outputs || p.Kind == stage.Ordered || slices.ContainsFunc(p.Reductions, writes) {
			outputs = append(outputs, p)
		}
	}
	if len(outputs) != 1 || s.Iteration.Beside != nil || outputs[0].Lag != "" {
		return nil
	}
	p := outputs[0]
	if p.Kind == stage.Ordered {
		return s.soleWrite(p)
	}
	if i := slices.IndexFunc(p.Reductions, writes); p.Kind == stage.Reduce && i >= 0 && !slices.ContainsFunc(p.Reductions[i+1:], writes) {
		if file := p.Reductions[i].Target; file.Kind == ir.Local && s.Iteration.TimeOf(file.Root) == iteration.Fixed {
			return &stage.Output{Piece: p, Reduction: p.Reductions[i]}
		}
	}
	return nil
}

func writes(r *stage.Reduction) bool { return r.Operation == stage.Write }

// soleWrite follows an ordered commit along the path on which its entry's flags are false and its write succeeds. There it
// must write one field to a fixed writer, and set nothing that outlasts the row. If the write fails, it must need no other field.
func (s staging) soleWrite(p *stage.Piece) *stage.Output {
	out := &stage.Output{Piece: p}
	type meaning int
	const (
		line    meaning = iota + 1
		flag            // which is false
		noError         // the write's
		failed          // that there was one, which is false
	)
	means := map[ir.Value]meaning{}
	usesRow := func(stmt *ir.Stmt) bool { return slices.Contains(stmt.Uses(), p.Row) }
	var follow func(list []*ir.Stmt) bool
	follow = func(list []*ir.Stmt) bool {
		for _, stmt := range list {
			if slices.ContainsFunc(stmt.Dst, func(v *ir.Var) bool { return s.isOuter(v) || v.Global }) {
				return false
			}
			isField := stmt.Op == ir.Load && stmt.Place.Root == ir.Value(p.Row) && len(stmt.Place.Path) == 1
			switch {
			case isField && types.Identical(stmt.Place.Typ, types.Typ[types.Bool]):
				means[stmt.Dst[0]], out.Unless = flag, append(out.Unless, stmt.Place.Path[0].Field)
			case isField && types.Identical(stmt.Place.Typ, types.NewSlice(types.Typ[types.Byte])) && out.Line == nil:
				means[stmt.Dst[0]], out.Line = line, stmt.Place.Path[0].Field
			case stmt.Op == ir.Copy && !usesRow(stmt):
				means[stmt.Dst[0]] = means[stmt.Args[0]]
			case stmt.Op == ir.Binary && stmt.Tok == token.NEQ && means[stmt.Args[0]] == noError && ir.IsZero(stmt.Args[1]):
				means[stmt.Dst[0]] = failed
			case stmt.Op == ir.If && (means[stmt.Args[0]] == flag || means[stmt.Args[0]] == failed && !ir.Any(stmt.Body, usesRow)):
				if !follow(stmt.Else) {
					return false
				}
			case stmt.Op == ir.Block:
				if !follow(stmt.Body) {
					return false
				}
			case out.Writer == nil && isWrite(stmt) && means[stmt.Args[1]] == line:
				out.Writer, _ = stmt.Args[0].(*ir.Var)
				if out.Writer == nil || !s.isOuter(out.Writer) || s.Iteration.TimeOf(out.Writer) != iteration.Fixed {
					return false
				}
				out.Records = calls(stmt, library.WriteRecord)
				for _, v := range stmt.Dst {
					if delete(means, v); ir.IsError(v.Typ) {
						means[v] = noError
					}
				}
			default:
				return false
			}
		}
		return true
	}
	if !follow(p.Commit.Body) || out.Writer == nil {
		return nil
	}
	return out
}

// isWrite reports whether stmt writes a line, its second operand, to its first.
func isWrite(stmt *ir.Stmt) bool {
	if stmt.Op != ir.Call || stmt.Mode != ir.Now {
		return false
	}
	method := stmt.Method
	if ref, ok := stmt.Callee.(*ir.FuncRef); ok {
		method = ref.Object
	}
	return calls(stmt, library.WriteRecord) || method != nil && library.WritesPlainly(method)
}

func calls(stmt *ir.Stmt, name library.Name) bool {
	ref, ok := stmt.Callee.(*ir.FuncRef)
	return ok && name.Names(ref.Object)
}
