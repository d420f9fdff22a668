package substitute

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// An Edit puts Text in place of the source from Pos up to End.
type Edit struct {
	Pos, End token.Pos
	Text     string

	depth int // of an expression whose start this is: more for one that lies inside another
}

// A rewriter replaces operations. Operands stay where they are, and only the text between them changes, so edits nest
// and every expression keeps its position.
type rewriter struct {
	editor *script.Editor
	edits  []Edit
}

func (r *rewriter) replace(pos, end token.Pos, format string, args ...any) {
	r.edits = append(r.edits, Edit{Pos: pos, End: end, Text: fmt.Sprintf(format, args...)})
}

func (r *rewriter) insert(pos token.Pos, format string, args ...any) {
	r.replace(pos, pos, format, args...)
}

func (r *rewriter) replaceNode(n ast.Node, text string) { r.replace(n.Pos(), n.End(), "%s", text) }

// open is replace for text that precedes an operand of n. Insertions at one place must appear outermost first.
func (r *rewriter) open(n ast.Node, pos, end token.Pos, text string) {
	r.edits = append(r.edits, Edit{pos, end, text, math.MaxInt32 - int(n.End()-n.Pos())})
}

// finish returns the edits in order, without repeats and without those to text that another removes.
func (r *rewriter) finish() (edits []Edit) {
	slices.SortStableFunc(r.edits, func(e, f Edit) int {
		replaces := func(e Edit) int { return min(int(e.End-e.Pos), 1) }
		return cmp.Or(cmp.Compare(e.Pos, f.Pos), replaces(e)-replaces(f), cmp.Compare(f.End, e.End), e.depth-f.depth)
	})
	done := token.NoPos
	for _, e := range r.edits {
		if e.Pos >= done {
			edits, done = append(edits, e), e.End
		}
	}
	return edits
}

// splice puts texts before, between and after the operands of n, in place of what is there.
func (r *rewriter) splice(n ast.Node, operands []ast.Expr, texts ...string) {
	at := n.Pos()
	for i, operand := range operands {
		if at < operand.Pos() || texts[i] != "" {
			r.open(n, at, operand.Pos(), texts[i])
		}
		at = operand.End()
	}
	r.replace(at, n.End(), "%s", texts[len(operands)])
}

// operate turns n into the table's replacement for it: F(x, y) or x.M(y).
func (r *rewriter) operate(n ast.Node, op library.Operation, operands ...ast.Expr) {
	texts := append(slices.Repeat([]string{", "}, len(operands)), ")")
	switch {
	case op.Method == "":
		texts[0] = r.qualified(n.Pos(), op.Call) + "("
	case len(operands) == 1:
		texts[0], texts[1] = "", "."+op.Method+"()"
	default:
		texts[0], texts[1] = "", "."+op.Method+"("
	}
	r.splice(n, operands, texts...)
}

func (r *rewriter) qualified(pos token.Pos, name library.Name) string {
	return r.editor.Import(pos, name.Path) + "." + name.Name
}

// call makes a call go to another function, which takes any receiver as its first argument.
func (r *rewriter) call(pkg *script.Package, call *ast.CallExpr, to library.Name) {
	r.callNamed(pkg, call, r.qualified(call.Pos(), to))
}

func (r *rewriter) callNamed(pkg *script.Package, call *ast.CallExpr, name string) {
	selector, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	selection := pkg.Info.Selections[selector]
	if selection == nil {
		r.replaceNode(call.Fun, name)
		return
	}
	fields, _ := embedding(pkg, call)
	receiver, after := selection.Recv(), ""
	for _, f := range fields {
		receiver, after = f.Type(), after+"."+f.Name()
	}
	if name += "("; ir.IsPointer(selection.Obj().(*types.Func).Signature().Recv().Type()) && !ir.IsPointer(receiver) {
		name += "&"
	}
	if len(call.Args) > 0 {
		after += ", "
	}
	r.open(call, call.Pos(), selector.X.Pos(), name)
	r.replace(selector.X.End(), call.Lparen+1, "%s", after)
}

// embedding returns the fields through which a call finds its method. It fails unless the text names one concrete method.
func embedding(pkg *script.Package, call *ast.CallExpr) (fields []*types.Var, ok bool) {
	selector, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	selection := pkg.Info.Selections[selector]
	if selection == nil || selection.Kind() != types.MethodVal || types.IsInterface(selection.Obj().(*types.Func).Signature().Recv().Type()) {
		return nil, false
	}
	t, path := selection.Recv(), selection.Index()
	for _, i := range path[:len(path)-1] {
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			t = pointer.Elem()
		}
		fields = append(fields, t.Underlying().(*types.Struct).Field(i))
		t = fields[len(fields)-1].Type()
	}
	return fields, true
}
