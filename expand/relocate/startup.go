package relocate

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A startup is what a helper's initialisation may do: whatever the code does that its initialisers name, at any depth.
type startup struct {
	loaded *script.Program
	pkg    *script.Package
	named  map[types.Object]bool
	types  typeutil.Map // whose methods have been followed

	acts      token.Pos // of something that reads or changes more than the package's own variables
	libraries []string  // those outside the standard library of which it names a function or a variable
	settings  bool      // it may change the process's environment or folder
	// The state of the standard library that it uses, and whether it changes that. A name is that of a variable, or is empty for
	// what a package hides.
	standard map[library.Name]bool
}

func (s *startup) path() string { return s.pkg.Types.Path() }

func startupOf(loaded *script.Program, pkg *script.Package) *startup {
	s := &startup{loaded: loaded, pkg: pkg, named: map[types.Object]bool{}, standard: map[library.Name]bool{}}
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
		} else if assign, ok := n.(*ast.AssignStmt); ok {
			for _, target := range assign.Lhs {
				for id := range ast.Preorder(target) {
					if id, ok := id.(*ast.Ident); ok && s.isStandardVar(in.Info.Uses[id]) {
						s.standard[nameOf(in.Info.Uses[id])] = true
					}
				}
			}
		}
	}
}

func nameOf(object types.Object) library.Name {
	return library.Name{Path: object.Pkg().Path(), Name: object.Name()}
}

func (s *startup) isStandard(pkg *types.Package) bool {
	l := s.loaded.Library(pkg.Path())
	return l != nil && l.Standard
}

func (s *startup) isStandardVar(object types.Object) bool {
	v, ok := object.(*types.Var)
	return ok && v.Kind() == types.PackageVar && s.isStandard(v.Pkg())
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
		return slices.Contains([]string{"print", "println", "panic"}, object.Name())
	case *types.TypeName:
		s.followMethods(object.Type())
	case *types.Var:
		s.followMethods(object.Type())
		if object.Kind() == types.PackageVar && object.Pkg() != s.pkg.Types {
			if s.use(object); s.isStandardVar(object) {
				s.read(object)
			}
			return true
		}
	case *types.Func:
		if object.Pkg() == nil { // It is error's method.
			return false
		} else if recv := object.Signature().Recv(); recv != nil && types.IsInterface(recv.Type()) {
			return true
		} else if in, file := s.loaded.FileOf(object.Pos()); in != nil {
			for _, decl := range file.Syntax.Decls {
				if fn, ok := decl.(*ast.FuncDecl); ok && fn.Name.Pos() == object.Pos() {
					s.walk(in, fn)
				}
			}
			return false
		}
		s.use(object)
		f, path := library.Describe(object, ""), object.Pkg().Path()
		if s.isStandard(object.Pkg()) {
			if acts = s.readSettings(object.Pkg()); f.May(library.Hidden) && !library.Stateless(path) {
				s.standard[library.Name{Path: path}] = true
			}
		}
		return acts || f.May(library.Opaque|library.Hidden|library.Global|library.World|library.Stdin|library.Logs|library.Quits|library.Syncs|library.Starts) ||
			len(f.Reads) > 0
	}
	return false
}

func (s *startup) read(v types.Object) {
	if _, noted := s.standard[nameOf(v)]; !noted {
		s.standard[nameOf(v)] = false
	}
}

// readSettings notes the variables of a standard package that others may set, and any of its functions may read, as
// time.Unix does time.Local. It reports whether there are any.
func (s *startup) readSettings(pkg *types.Package) (found bool) {
	for _, name := range pkg.Scope().Names() {
		if v, ok := pkg.Scope().Lookup(name).(*types.Var); ok && v.Exported() && !ir.IsError(v.Type()) {
			s.read(v)
			found = true
		}
	}
	return found
}

// followMethods follows the methods of all that a type is made of, since they may be called through an interface.
func (s *startup) followMethods(t types.Type) {
	mentions(t, true, &s.types, func(part types.Type) bool {
		if t, ok := part.(*types.Named); ok && t.Obj().Pkg() != nil && s.loaded.Package(t.Obj().Pkg().Path()) != nil {
			for method := range t.Methods() {
				if s.follow(method) {
					s.acts = cmp.Or(s.acts, method.Pos())
				}
			}
		}
		return false
	})
}

// use notes a function or a variable of another package.
func (s *startup) use(object types.Object) {
	l := s.loaded.Library(object.Pkg().Path())
	if l != nil && l.Standard {
		s.settings = s.settings || slices.Contains(library.ProcessSetters, object.Name())
	} else if l != nil && !slices.Contains(s.libraries, l.Path) {
		s.libraries = append(s.libraries, l.Path)
		s.settings = s.settings || slices.ContainsFunc(s.loaded.Dependencies(l.Path), func(path string) bool {
			below := s.loaded.Library(path)
			return below != nil && !below.Standard && below.Mentions(library.ProcessSetters)
		})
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
		if shares || i > slices.Index(order, s.path()) && (s.settings || s.meets(l)) {
			return path
		}
	}
	return ""
}

// meets reports whether a library's initialisation may use some state of the standard library that the helper's does, while
// one of the two changes it.
func (s *startup) meets(l *script.Library) bool {
	names := slices.Collect(maps.Keys(s.standard))
	if !slices.ContainsFunc(names, func(n library.Name) bool { return slices.Contains(l.Imports, n.Path) && l.Mentions([]string{n.Name}) }) {
		return false
	}
	opened, err := s.loaded.Open(l)
	if err != nil {
		return true
	}
	other := startupOf(opened, opened.Main)
	return slices.ContainsFunc(names, func(n library.Name) bool {
		changes, uses := other.standard[n]
		return changes || uses && s.standard[n]
	})
}
