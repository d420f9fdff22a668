package readergen

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"go/version"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/script"
)

// This file reads the script's filters, so that files can be ruled out by their
// partitions. It goes by syntax, and gives up on any form that it does not list.
//
//	for _, r := range rows {          // skips: r.Year < 2024
//		if r.Year < 2024 { continue } //        !(r.Kind == "a")
//		if r.Kind == "a" && r.N > n { //
//			...
//
// Leaving out a row changes nothing if:
//
//  1. The variable is used only in range loops, and as rows[i] for the loop's own
//     i, which has no other use. So nothing counts the rows or sees their places.
//  2. In every loop, the row meets a condition that ends its turn, and all that
//     comes before that condition has no effect and cannot panic.
//  3. The condition reads only constants and the row, which by 1 and 2 no loop
//     has changed.
//
// Which fields are partitions is known only when the program runs.

// A skip is a condition on which a loop passes over a row.
type skip struct {
	text   string // of a Go expression, with rowMark for the row and packages' paths between marks
	fields []*field
}

const rowMark = "\x00\x00"

// findSkips returns each loop's skips, or nil unless every loop has some.
func (b *binding) findSkips(p *script.Program) (loops [][]skip) {
	info, uses := p.Main.Info, 0
	for _, file := range p.Main.Files {
		for n := range ast.Preorder(file.Syntax) {
			if id, ok := n.(*ast.Ident); ok && info.Uses[id] == b.variable {
				uses++
			}
			loop, ok := n.(*ast.RangeStmt)
			if !ok || objectOf(info, loop.X) != b.variable {
				continue
			}
			// Before Go 1.22 the turns share one variable, which a pointer could see afterwards.
			if v := info.FileVersions[file.Syntax]; loop.Tok != token.DEFINE || v != "" && version.Compare(v, "go1.22") < 0 {
				return nil
			}
			f := &filter{binding: b, info: info, index: objectOf(info, loop.Key), row: objectOf(info, loop.Value)}
			elements, indexes := 0, 0
			for n := range ast.Preorder(loop.Body) {
				if e, ok := n.(*ast.IndexExpr); ok && f.isRow(e) {
					elements++
				} else if id, ok := n.(*ast.Ident); ok && f.index != nil && info.Uses[id] == f.index {
					indexes++
				}
			}
			if f.block(loop.Body.List); indexes != elements || f.skips == nil {
				return nil
			}
			uses, loops = uses-1-elements, append(loops, f.skips)
		}
	}
	if uses != 0 {
		return nil
	}
	return loops
}

func objectOf(info *types.Info, e ast.Expr) types.Object {
	if id, ok := ast.Unparen(e).(*ast.Ident); ok {
		return info.ObjectOf(id)
	}
	return nil
}

// A filter reads the start of one loop's body.
type filter struct {
	*binding
	info       *types.Info
	index, row types.Object // either may be nil
	skips      []skip

	// Of the expression being spelt.
	reads          []*field
	foreign, risky bool // it reads something else; it may panic
}

func (f *filter) isRow(e ast.Expr) bool {
	if element, ok := ast.Unparen(e).(*ast.IndexExpr); ok {
		return f.index != nil && objectOf(f.info, element.X) == f.variable && objectOf(f.info, element.Index) == f.index
	}
	return f.row != nil && objectOf(f.info, e) == f.row
}

// block reads statements after which the turn ends.
func (f *filter) block(list []ast.Stmt) {
	for i, stmt := range list {
		switch s := stmt.(type) {
		case *ast.AssignStmt: // r := rows[i], or &rows[i]
			value := s.Rhs[0]
			if address, ok := value.(*ast.UnaryExpr); ok && address.Op == token.AND {
				value = address.X
			}
			if s.Tok != token.DEFINE || len(s.Lhs) != 1 || !f.isRow(value) {
				return
			}
			f.row = objectOf(f.info, s.Lhs[0])
		case *ast.IfStmt:
			if s.Init != nil || s.Else != nil {
				return
			}
			if jump, ok := firstOf(s.Body.List).(*ast.BranchStmt); ok && jump.Tok == token.CONTINUE && jump.Label == nil {
				if !f.test(s.Cond, true) {
					return
				}
				continue
			}
			if i == len(list)-1 && f.test(s.Cond, false) {
				f.block(s.Body.List)
			}
			return
		default:
			return
		}
	}
}

func firstOf(list []ast.Stmt) ast.Stmt {
	if len(list) == 0 {
		return nil
	}
	return list[0]
}

// test notes that the turn ends if cond has the given value. It reports whether
// evaluating cond is sure to do nothing else.
func (f *filter) test(cond ast.Expr, value bool) bool {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return f.test(e.X, !value)
		}
	case *ast.BinaryExpr:
		if e.Op == token.LOR && value || e.Op == token.LAND && !value {
			return f.test(e.X, value) && f.test(e.Y, value)
		}
	}
	f.reads, f.foreign, f.risky = nil, false, false
	text := f.spell(cond)
	if !value {
		text = "!(" + text + ")"
	}
	ok := !strings.Contains(text, unknown)
	if ok && !f.foreign && f.reads != nil {
		f.skips = append(f.skips, skip{text, f.reads})
	}
	return ok && !f.risky
}

// unknown stands for an expression that may do anything. No literal has it.
const unknown = "\x01"

// spell writes an expression again, for another scope.
func (f *filter) spell(expr ast.Expr) string {
	switch tv := f.info.Types[expr]; {
	case tv.IsNil():
		return "nil"
	case tv.Value == nil:
	case tv.Value.Kind() == constant.Float || tv.Value.Kind() == constant.Complex:
		f.foreign = true // No partition is a float.
		return "0"
	case tv.Value.Kind() == constant.String:
		return strconv.Quote(constant.StringVal(tv.Value))
	default:
		return tv.Value.ExactString()
	}
	switch e := expr.(type) {
	case *ast.ParenExpr:
		return "(" + f.spell(e.X) + ")"
	case *ast.Ident:
		if v, ok := f.info.Uses[e].(*types.Var); ok && !types.IsInterface(v.Type()) {
			f.foreign = true
			return e.Name
		}
	case *ast.StarExpr:
		f.risky = true
		return "*" + f.spell(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return "!" + f.spell(e.X)
		}
	case *ast.BinaryExpr:
		_, basic := f.info.TypeOf(e.X).Underlying().(*types.Basic)
		divisor := e.Op == token.QUO || e.Op == token.REM
		f.risky = f.risky || divisor && f.info.Types[e.Y].Value == nil
		if (basic || f.info.Types[e.Y].IsNil()) && e.Op != token.SHL && e.Op != token.SHR {
			return f.spell(e.X) + " " + e.Op.String() + " " + f.spell(e.Y)
		}
	case *ast.SelectorExpr:
		if at := slices.IndexFunc(f.fields, func(c *field) bool { return c.variable != nil && c.variable == f.info.Uses[e.Sel] }); at >= 0 && f.isRow(e.X) {
			f.reads, f.foreign = append(f.reads, f.fields[at]), f.foreign || !f.mayBePartition(f.fields[at])
			return rowMark + "." + e.Sel.Name
		}
	case *ast.CallExpr:
		return f.call(e)
	}
	return unknown
}

func (f *filter) call(e *ast.CallExpr) string {
	selector, _ := e.Fun.(*ast.SelectorExpr)
	if selector == nil {
		return unknown
	}
	function, _ := f.info.Uses[selector.Sel].(*types.Func)
	if function == nil || function.Pkg() == nil {
		return unknown
	}
	name, args := "\x00"+function.Pkg().Path()+"\x00."+function.Name(), []string(nil)
	for _, arg := range e.Args {
		args = append(args, f.spell(arg))
	}
	switch last := len(args) - 1; {
	case library.Date.Names(function) && f.isUTC(e.Args[last]):
		args[last] = "\x00" + library.UTC.Path + "\x00." + library.UTC.Name
	case !library.MayFilter(function):
		return unknown
	case function.Signature().Recv() != nil:
		if !library.Time.IsType(f.info.TypeOf(selector.X)) {
			return unknown
		}
		name = f.spell(selector.X) + "." + function.Name()
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

func (f *filter) isUTC(e ast.Expr) bool {
	selector, ok := e.(*ast.SelectorExpr)
	return ok && library.UTC.Names(f.info.Uses[selector.Sel])
}

// mayBePartition keeps conditions that could never rule out a file from the generated code.
func (b *binding) mayBePartition(f *field) bool {
	declared := f.described != nil && f.described.Partition
	simple := slices.Contains([]kind{kindInt, kindUint, kindString, kindBool, kindTime}, f.kind)
	return simple && f.used && !f.path && !b.ByColumns && (declared || !b.positional)
}
