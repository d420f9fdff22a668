package relocate

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A startup is what a helper's initialisation may do: whatever the code does that its initialisers name, at any depth.
type startup struct {
	loaded *script.Program
	pkg    *script.Package
	named  map[types.Object]bool

	acts      token.Pos // of something that reads or changes more than the package's own variables
	libraries []string  // those outside the standard library of which it names a function or a variable
	settings  bool      // it may change the process's environment or folder
}

func (s *startup) path() string { return s.pkg.Types.Path() }

func startupOf(loaded *script.Program, pkg *script.Package) *startup {
	s := &startup{loaded: loaded, pkg: pkg, named: map[types.Object]bool{}}
	for _, init := range pkg.Info.InitOrder {
		s.walk(pkg, init.Rhs)
	}
	for _, file := range pkg.Files {
		for _, decl := range file.Syntax.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Name.Name == "init" {
				s.walk(pkg, fn)
			}
		}
	}
	return s
}

func (s *startup) walk(in *script.Package, code ast.Node) {
	for n := range ast.Preorder(code) {
		if id, ok := n.(*ast.Ident); ok && in.Info.Uses[id] != nil && s.follow(in.Info.Uses[id]) {
			s.acts = cmp.Or(s.acts, id.Pos())
		}
	}
}

// follow looks into an object that is named, and reports whether that itself has to do with more than the package.
func (s *startup) follow(object types.Object) (acts bool) {
	if fn, ok := object.(*types.Func); ok {
		object = fn.Origin()
	}
	if s.named[object] {
		return false
	}
	s.named[object] = true
	switch object := object.(type) {
	case *types.Builtin:
		return object.Name() == "print" || object.Name() == "println"
	case *types.TypeName: // Its methods may be called through an interface.
		if t, ok := types.Unalias(object.Type()).(*types.Named); ok && t.Obj().Pkg() != nil && s.loaded.Package(t.Obj().Pkg().Path()) != nil {
			for method := range t.Methods() {
				s.follow(method)
			}
		}
	case *types.Var:
		if object.Kind() == types.PackageVar && object.Pkg() != s.pkg.Types {
			s.use(object)
			return true
		}
	case *types.Func:
		if object.Pkg() == nil { // It is error's method.
			return false
		} else if in, file := s.loaded.FileOf(object.Pos()); in != nil {
			for _, decl := range file.Syntax.Decls {
				if fn, ok := decl.(*ast.FuncDecl); ok && fn.Name.Pos() == object.Pos() {
					s.walk(in, fn)
				}
			}
			return false
		}
		s.use(object)
		f := library.Describe(object, "")
		return f.May(library.Opaque|library.Hidden|library.Global|library.World|library.Stdin|library.Logs|library.Quits|library.Syncs|library.Starts) ||
			len(f.Reads) > 0
	}
	return false
}

// use notes a function or a variable of another package.
func (s *startup) use(object types.Object) {
	l := s.loaded.Library(object.Pkg().Path())
	if l != nil && l.Standard {
		s.settings = s.settings || slices.Contains(library.ProcessSetters, object.Name())
	} else if l != nil && !slices.Contains(s.libraries, l.Path) {
		s.libraries, s.settings = append(s.libraries, l.Path), s.settings || l.Mentions(library.ProcessSetters)
	}
}

// rival returns a library whose initialisation could tell that the helper's has been put off, or "". A library cannot be
// made to wait. The standard library's packages look at nothing as they start that a helper could change.
func (s *startup) rival(order []string) string {
	for i, path := range order {
		l := s.loaded.Library(path)
		if l == nil || l.Standard || imports(s.loaded, s.path(), path) {
			continue
		}
		shares := slices.ContainsFunc(s.libraries, func(used string) bool { return imports(s.loaded, path, used) })
		if shares || s.settings && i > slices.Index(order, s.path()) {
			return path
		}
	}
	return ""
}
