package helpers

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// unfold puts a function literal in place of the name that call calls. A receiver becomes the first argument.
func (s *step) unfold(call *ast.CallExpr) bool {
	name, id := script.Called(call)
	selector, _ := name.(*ast.SelectorExpr)
	fn, declared := s.pkg.Info.Uses[id].(*types.Func)
	if !declared {
		return id != nil && selector == nil && s.unfoldVariable(call, s.pkg.Info.Uses[id])
	}
	decl := innermost[*ast.FuncDecl](enclosing(s.Program, fn.Pos()))
	if decl == nil || decl.Name.Pos() != fn.Pos() || decl.Body == nil || decl == s.home {
		return false
	}
	c := s.copier(decl, call.Pos())
	params, args := fn.Origin().Signature().TypeParams(), s.pkg.Info.Instances[id].TypeArgs
	fields, receiver := decl.Type.Params.List, ""
	if decl.Recv != nil {
		if receiver = s.receiver(selector); receiver == "" || len(call.Args) == 1 && isTuple(s.pkg.Info.TypeOf(call.Args[0])) {
			return false
		}
		params, args = fn.Origin().Signature().RecvTypeParams(), ir.NamedOf(s.pkg.Info.Selections[selector].Obj().(*types.Func).Signature().Recv().Type()).TypeArgs()
		fields, receiver = slices.Concat(decl.Recv.List, fields), receiver+", "
	}
	for i := range params.Len() {
		c.types[params.At(i).Obj()] = args.At(i)
	}
	text := "func(" + c.parameters(fields) + ") "
	if decl.Type.Results != nil {
		text += c.text(decl.Type.Results)
	}
	text += c.text(decl.Body)
	if c.failed {
		return false
	}
	s.Replace(call.Pos(), call.Lparen+1, text+s.Directive(call.Lparen)+"("+receiver)
	return true
}

// unfoldVariable is unfold for a variable that is bound to a literal. The binding goes with its last use.
func (s *step) unfoldVariable(call *ast.CallExpr, object types.Object) bool {
	binding, lit := s.binding(object)
	if lit == nil {
		return false
	}
	c := s.copier(lit, call.Pos())
	text := c.text(lit)
	if c.failed {
		return false
	}
	if len(s.usesOf(object)) == 1 {
		s.Replace(binding.Pos(), binding.End(), "")
	}
	s.Replace(call.Fun.Pos(), call.Fun.End(), text)
	return true
}

func isTuple(t types.Type) bool {
	_, ok := t.(*types.Tuple)
	return ok
}

// receiver returns an expression for the value that the concrete method which e selects is given, or "".
func (s *step) receiver(e *ast.SelectorExpr) string {
	sel := s.pkg.Info.Selections[e]
	if sel == nil || sel.Kind() != types.MethodVal {
		return ""
	}
	text, t := s.Source(e.X), sel.Recv()
	for _, i := range sel.Index()[:len(sel.Index())-1] {
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			t = pointer.Elem()
		}
		field := t.Underlying().(*types.Struct).Field(i)
		if found, _, _ := types.LookupFieldOrMethod(t, true, s.pkg.Types, field.Name()); found != types.Object(field) {
			return ""
		}
		text, t = text+"."+s.Directive(e.Sel.Pos())+field.Name(), field.Type()
	}
	if types.IsInterface(t) {
		return ""
	}
	has, wants := ir.IsPointer(t), ir.IsPointer(sel.Obj().(*types.Func).Signature().Recv().Type())
	return map[[2]bool]string{{false, true}: "&", {true, false}: "*"}[[2]bool{has, wants}] + text
}

// A copier spells the parts of one function so that they mean the same at another place.
type copier struct {
	*step
	from     *script.Package
	function ast.Node
	to       token.Pos
	types    map[types.Object]types.Type
	failed   bool
}

func (s *step) copier(function ast.Node, to token.Pos) *copier {
	from, _ := s.FileOf(function.Pos())
	c := &copier{step: s, from: from, function: function, to: to, types: map[types.Object]types.Type{}}
	for n := range ast.Preorder(function) {
		switch n := n.(type) {
		case *ast.TypeSpec: // Each copy would declare a type of its own.
			c.failed = c.failed || !n.Assign.IsValid()
		case *ast.StructType: // Unexported fields of two packages differ.
			c.failed = c.failed || from != s.pkg && n.Fields.NumFields() > 0
		case *ast.UnaryExpr:
			c.failed = c.failed || c.becomesConstant(n.X)
		case *ast.BinaryExpr:
			c.failed = c.failed || c.becomesConstant(n.X) && (c.becomesConstant(n.Y) || from.Info.Types[n.Y].Value != nil) ||
				c.becomesConstant(n.Y) && from.Info.Types[n.X].Value != nil
		}
	}
	return c
}

// becomesConstant reports whether e converts a constant to a type parameter. With a type in its place, arithmetic
// on it would be done by the compiler, which has no negative zero and rounds otherwise.
func (c *copier) becomesConstant(e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok || !c.from.Info.Types[call.Fun].IsType() {
		return false
	}
	_, generic := types.Unalias(c.from.Info.TypeOf(call)).(*types.TypeParam)
	return generic && c.from.Info.Types[call.Args[0]].Value != nil || c.becomesConstant(call.Args[0])
}

func (c *copier) parameters(fields []*ast.Field) string {
	var list []string
	for _, field := range fields {
		if len(field.Names) == 0 {
			list = append(list, "_ "+c.text(field))
		} else {
			list = append(list, c.text(field))
		}
	}
	return strings.Join(list, ", ")
}

// text returns n with its position, and with the names that it takes from outside the function respelt.
func (c *copier) text(n ast.Node) string {
	var out strings.Builder
	out.WriteString(c.directive(n.Pos()))
	done := n.Pos()
	for id, object := range identifiers(c.from.Info, n) {
		if name := c.respell(id, object); name != id.Name {
			out.WriteString(c.Text(done, id.Pos()) + name + c.directive(id.End()))
			done = id.End()
		}
	}
	return out.String() + c.Text(done, n.End())
}

func (c *copier) respell(id *ast.Ident, object types.Object) string {
	if t := c.types[object]; t != nil {
		return c.typeArgument(id, t)
	}
	imported, isPackage := object.(*types.PkgName)
	switch {
	case script.Holds(c.function, object.Pos()) || c.names.Finds(object, c.to):
	case isPackage && imported.Imported() != c.pkg.Types:
		return c.Editor.Import(c.to, imported.Imported().Path())
	case !isPackage && object.Exported() && object.Pkg() != c.pkg.Types && object.Parent() == object.Pkg().Scope():
		return c.Editor.Import(c.to, object.Pkg().Path()) + "." + id.Name
	default:
		c.failed = true
	}
	return id.Name
}

// typeArgument spells t in place of id. Its names must mean the same inside the function as where that is going.
func (c *copier) typeArgument(id *ast.Ident, t types.Type) string {
	text := c.spell(t, c.to)
	scope := c.from.Types.Scope().Innermost(id.Pos())
	for word := range words(text) {
		if _, found := scope.LookupParent(word, id.Pos()); found != nil && script.Holds(c.function, found.Pos()) && c.types[found] == nil {
			c.failed = true
		}
	}
	c.failed = c.failed || text == ""
	nodes := enclosing(c.Program, id.Pos())
	switch nodes[len(nodes)-2].(type) {
	case *ast.CallExpr, *ast.SelectorExpr:
		if strings.HasPrefix(text, "*") || strings.HasPrefix(text, "func") || strings.HasPrefix(text, "<-") {
			return "(" + text + ")"
		}
	}
	return text
}

// directive is Program.Directive for text that may move to another package's folder.
func (c *copier) directive(pos token.Pos) string {
	text := c.Directive(pos)
	dir, err := filepath.Rel(c.pkg.Dir, c.from.Dir)
	if _, file := c.FileOf(pos); err != nil || dir == "." || c.Fset.Position(pos).Filename != file.Name || strings.ContainsAny(dir, "*\n") {
		return text
	}
	return strings.Replace(text, " ", " "+filepath.ToSlash(dir)+"/", 1)
}

// words yields the names in some Go text.
func words(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return !token.IsIdentifier("x" + string(r)) })
}
