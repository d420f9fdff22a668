// Package directive finds the //makeparallel: comments in a script.
package directive

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

const prefix = "//makeparallel:"

// A Kind is the word after the prefix.
type Kind string

const (
	Serial  Kind = "serial"  // keep the loop or function as written
	Require Kind = "require" // fail if the loop, or every loop of the function, stays serial
	Pure    Kind = "pure"    // the function has no effect, and always ends
)

// A Directive is a comment and the loop or function that it stands directly above, or at the end of the first line of.
type Directive struct {
	Kind Kind
	Node ast.Node
}

// A Set holds a script's directives.
type Set []Directive

// Find returns the directives in the user's own packages. A misspelt or misplaced one is an error.
func Find(p *script.Program) (Set, error) {
	var set Set
	var errs []error
	for _, pkg := range p.Packages {
		for _, file := range pkg.Files {
			for _, group := range file.Syntax.Comments {
				for _, comment := range group.List {
					if !pkg.Own || !strings.HasPrefix(comment.Text, prefix) {
						continue
					}
					word, _, _ := strings.Cut(strings.TrimPrefix(comment.Text, prefix), " ")
					d := Directive{Kind(strings.TrimSpace(word)), subject(p.Fset, file.Syntax, group, comment)}
					if err := d.check(); err != nil {
						errs = append(errs, fmt.Errorf("%s: %w", p.Fset.Position(comment.Pos()), err))
					}
					set = append(set, d)
				}
			}
		}
	}
	return set, errors.Join(errs...)
}

func (d Directive) check() error {
	_, isFunc := d.Node.(*ast.FuncDecl)
	switch {
	case d.Kind != Serial && d.Kind != Require && d.Kind != Pure:
		return fmt.Errorf("unknown directive %q; use serial, require or pure", d.Kind)
	case d.Kind == Pure && !isFunc:
		return fmt.Errorf("%s%s must stand directly above a function declaration", prefix, d.Kind)
	case d.Node == nil:
		return fmt.Errorf("%s%s must stand directly above a for statement or a function declaration", prefix, d.Kind)
	}
	return nil
}

func subject(fset *token.FileSet, file *ast.File, group *ast.CommentGroup, comment *ast.Comment) ast.Node {
	line := func(pos token.Pos) int { return fset.PositionFor(pos, false).Line }
	var beside, below ast.Node
	ast.Inspect(file, func(n ast.Node) bool {
		start := n
		if labeled, ok := n.(*ast.LabeledStmt); ok {
			n = labeled.Stmt
		}
		switch n.(type) {
		case *ast.FuncDecl, *ast.ForStmt, *ast.RangeStmt:
			if line(n.Pos()) == line(comment.Pos()) && beside == nil {
				beside = n
			} else if line(start.Pos()) == line(group.End())+1 && below == nil {
				below = n
			}
		}
		return true
	})
	if beside != nil {
		return beside
	}
	return below
}

// Covers reports whether pos lies in a loop or function that has a directive of the given kind.
func (set Set) Covers(kind Kind, pos token.Pos) bool {
	for _, d := range set {
		if d.Kind == kind && d.Node.Pos() <= pos && pos < d.Node.End() {
			return true
		}
	}
	return false
}

// Vouches reports whether fn is declared pure.
func (s Set) Vouches(fn *types.Func) bool {
	return slices.ContainsFunc(s, func(d Directive) bool { return d.Kind == Pure && d.Node.(*ast.FuncDecl).Name.Pos() == fn.Pos() })
}

// CoversPlace is Covers for a position in a later version of p, the program of the directives. Edits keep positions, but may
// part a directive from its loop.
func (set Set) CoversPlace(kind Kind, p *script.Program, at token.Position) bool {
	return slices.ContainsFunc(set, func(d Directive) bool {
		return d.Kind == kind && plan.Compare(p.Fset.Position(d.Node.Pos()), at) <= 0 && plan.Compare(at, p.Fset.Position(d.Node.End())) < 0
	})
}
