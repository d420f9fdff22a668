package script

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/build/bundle"
)

// Messages must quote the script as the user wrote it, but a later pass sees names and calls that an earlier one made.
// New text has the position of what it replaces, so the position leads back:
//
//	byStation[id]   became   byStation.Get(id)
//	xs              became   xsList

// An original is the program that was loaded. All that are rewritten from it share it.
type original struct {
	program *Program
	nodes   map[token.Position][]ast.Node // expressions and range statements by their starts, the outermost first
	names   map[string]bool               // every identifier
	files   map[string]bool
}

// Position returns a position without its offset, which each edit changes. It is the same in every version of a script.
func (p *Program) Position(pos token.Pos) token.Position {
	at := p.Fset.Position(pos)
	at.Offset = 0
	return at
}

// Place is Position as messages give it, with a base name.
func (p *Program) Place(pos token.Pos) token.Position {
	at := p.Position(pos)
	if at.IsValid() {
		at.Filename = path.Base(at.Filename) // A copy in another package has the way to its file too.
	}
	return at
}

func (p *Program) written() *original {
	o := p.origin()
	if o.nodes != nil {
		return o
	}
	o.nodes, o.names, o.files = map[token.Position][]ast.Node{}, map[string]bool{}, map[string]bool{}
	for _, pkg := range o.program.Packages {
		for _, file := range pkg.Files {
			for n := range ast.Preorder(file.Syntax) {
				switch n.(type) {
				case ast.Expr, *ast.RangeStmt:
					at := p.Place(n.Pos())
					o.nodes[at], o.files[at.Filename] = append(o.nodes[at], n), true
				}
				if id, ok := n.(*ast.Ident); ok {
					o.names[id.Name] = true
				}
			}
		}
	}
	return o
}

func (p *Program) origin() *original {
	if p.original == nil {
		p.original = &original{program: p}
	}
	return p.original
}

// IsWritten reports whether pos is in a file of the user's, as against in a library or in generated text.
func (p *Program) IsWritten(pos token.Pos) bool { return p.written().files[p.Place(pos).Filename] }

// WrittenAt returns the expression of the loaded program that starts at a place and reads as text does, or nil.
func (p *Program) WrittenAt(at token.Position, text string) ast.Expr {
	for _, n := range p.written().nodes[at] {
		if e, ok := n.(ast.Expr); ok && types.ExprString(e) == text {
			return e
		}
	}
	return nil
}

// RangedOver returns what the user's range statement at pos ranges over, or "" if none was there.
func (p *Program) RangedOver(pos token.Pos) string {
	for _, n := range p.written().nodes[p.Place(pos)] {
		if loop, ok := n.(*ast.RangeStmt); ok {
			return types.ExprString(loop.X)
		}
	}
	return ""
}

// Spell returns an expression as the user wrote it. For one that a pass added, it returns what that stands in for, or "".
func (p *Program) Spell(e ast.Expr) string {
	text, start := types.ExprString(e), p.Place(e.Pos())
	if p.origin().program == p || p.WrittenAt(start, text) != nil {
		return text
	}
	var there []ast.Expr
	for _, n := range p.written().nodes[start] {
		if x, ok := n.(ast.Expr); ok {
			there = append(there, x)
		}
	}
	end := p.resumes(e.End())
	if i := slices.IndexFunc(there, func(x ast.Expr) bool { return p.Place(x.End()) == end }); i >= 0 && p.Place(e.End()) != start {
		return types.ExprString(there[i])
	}
	if p.inOwnWords(e) {
		return text
	}
	switch e := e.(type) {
	case *ast.Ident:
		if pkg, _ := p.FileOf(e.Pos()); pkg != nil {
			if v, ok := pkg.Info.ObjectOf(e).(*types.Var); ok {
				return p.NameOf(v)
			}
		}
	case *ast.SelectorExpr:
		return p.Spell(e.X)
	case *ast.IndexExpr:
		return p.Spell(e.X)
	}
	if len(there) > 0 {
		return types.ExprString(there[0])
	}
	return ""
}

// resumes returns the place of the text that follows pos, past any line directives.
func (p *Program) resumes(pos token.Pos) token.Position {
	if _, file := p.FileOf(pos); file != nil {
		for {
			rest := file.Text[pos-file.Syntax.FileStart:]
			directive, _, closed := strings.Cut(string(rest[:min(len(rest), 512)]), "*/")
			if !closed || !strings.HasPrefix(directive, "/*line ") {
				break
			}
			pos += token.Pos(len(directive) + len("*/"))
		}
	}
	return p.Place(pos)
}

func (p *Program) inOwnWords(e ast.Expr) bool {
	pkg, _ := p.FileOf(e.Pos())
	for n := range ast.Preorder(e) {
		id, ok := n.(*ast.Ident)
		if !ok {
			continue
		}
		if !p.written().names[id.Name] || pkg == nil {
			return false
		}
		if object := pkg.Info.ObjectOf(id); object != nil && object.Pkg() != nil && strings.HasPrefix(object.Pkg().Path(), bundle.Runtime) {
			return false
		}
	}
	return true
}

// NameOf returns the user's name for a variable. For one that a pass added, it is the name that one of its uses replaced, or "".
func (p *Program) NameOf(v *types.Var) string {
	pkg, file := p.FileOf(v.Pos())
	if p.origin().program == p || pkg == nil || p.WrittenAt(p.Place(v.Pos()), v.Name()) != nil {
		return v.Name()
	}
	if name, known := p.names[v]; known {
		return name
	}
	name := ""
	for n := range ast.Preorder(file.Syntax) {
		id, ok := n.(*ast.Ident)
		if !ok || pkg.Info.ObjectOf(id) != v {
			continue
		}
		there, end := p.written().nodes[p.Place(id.Pos())], p.resumes(id.End())
		if i := slices.IndexFunc(there, func(x ast.Node) bool { return p.Place(x.End()) == end }); i >= 0 {
			if x, ok := there[i].(ast.Expr); ok {
				name = types.ExprString(x)
				break
			}
		}
		// A pass makes a name by adding to the one that it stands for.
		for _, x := range there {
			last := x
			if field, ok := x.(*ast.SelectorExpr); ok {
				last = field.Sel
			}
			if was, ok := last.(*ast.Ident); ok && name == "" && strings.HasPrefix(v.Name(), was.Name) {
				name = types.ExprString(x.(ast.Expr))
			}
		}
	}
	if name == "" && p.written().names[v.Name()] {
		name = v.Name()
	}
	if p.names == nil {
		p.names = map[*types.Var]string{}
	}
	p.names[v] = name
	return name
}
