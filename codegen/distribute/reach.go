package distribute

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/script"
)

// portable matches the standard packages whose results are the same in every process.
var portable = regexp.MustCompile(`^(bufio|bytes|cmp|errors|fmt|html|io|iter|maps|path|path/filepath|slices|sort|strconv|strings|time|` +
	`net/(url|netip|mail)|hash(/(adler32|crc32|crc64|fnv))?|crypto/(md5|sha1|sha256|sha512|sha3|hmac)|text/(scanner|tabwriter)|` +
	`(archive|compress|container|encoding|math|regexp|unicode)(/.*)?)$`)

// effects matches the functions of those packages that use the process's own state. No
// stage calls one unless the user has vouched for its caller, but a source's reader may.
var effects = regexp.MustCompile(`^(fmt\.(Print|Scan).*|time\.(Now|Since|Until)|math/rand(/v2)?\.([^N]|N$|NormFloat64).*)$`)

// opensFiles matches what a source's reader may use besides.
var opensFiles = regexp.MustCompile(`^(os\.(Open|ReadFile|ReadDir|Stat|IsNotExist|Err.*)|\(\*os\.File\)\.(Read|ReadAt|Seek|Stat|Close|Name)|\(io/fs\..*)$`)

// implicit matches the methods that the portable packages call through their own interfaces.
var implicit = regexp.MustCompile(`^(String|GoString|Error|Format|Scan|Unwrap|Is|As|IsZero|Len|Less|Swap|Push|Pop|Close|Seek|Flush|` +
	`Int63|Uint64|Seed|Sum|Reset|Size|BlockSize|Token|(Marshal|Unmarshal|Append|Read|Unread|Write|Gob|Put|Uint).*)$`)

// index finds what every reach needs to know.
func (w *writer) index() {
	w.bodies, w.packages = map[*types.Func]*ast.FuncDecl{}, map[*types.Package]*script.Package{}
	w.dynamic, w.sentinels = map[string]bool{}, map[*types.Var]string{}
	changed := map[types.Object]bool{}
	for _, pkg := range w.program.Packages {
		w.packages[pkg.Types] = pkg
		for _, file := range pkg.Files {
			ast.Inspect(file.Syntax, func(n ast.Node) bool {
				w.indexNode(pkg, n)
				for _, target := range targets(n) {
					if selector, ok := target.(*ast.SelectorExpr); ok {
						target = selector.Sel
					}
					if id, ok := target.(*ast.Ident); ok {
						changed[pkg.Info.Uses[id]] = true
					}
				}
				return true
			})
		}
	}
	for v := range w.sentinels {
		if changed[v] {
			delete(w.sentinels, v)
		}
	}
}

func (w *writer) indexNode(pkg *script.Package, n ast.Node) {
	switch n := n.(type) {
	case *ast.FuncDecl:
		if fn, ok := pkg.Info.Defs[n.Name].(*types.Func); ok {
			w.bodies[fn] = n
		}
	case *ast.InterfaceType:
		if t, ok := pkg.Info.TypeOf(n).(*types.Interface); ok {
			for m := range t.Methods() {
				w.dynamic[m.Name()] = true
			}
		}
	case *ast.ValueSpec:
		for i, value := range n.Values {
			call, _ := value.(*ast.CallExpr)
			v, _ := pkg.Info.Defs[n.Names[i]].(*types.Var)
			if call == nil || v == nil || !isError(v.Type()) || v.Parent() != pkg.Types.Scope() || len(call.Args) != 1 || pkg.Info.Types[call.Args[0]].Value == nil {
				continue
			}
			if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
				if fn, ok := pkg.Info.Uses[selector.Sel].(*types.Func); ok && fn.FullName() == "errors.New" {
					w.sentinels[v] = pkg.Info.Types[call.Args[0]].Value.ExactString()
				}
			}
		}
	}
}

// targets returns the expressions that a node assigns to, or takes the address of.
func targets(n ast.Node) (found []ast.Expr) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		found = slices.Clone(n.Lhs)
	case *ast.IncDecStmt:
		found = append(found, n.X)
	case *ast.RangeStmt:
		found = append(found, n.Key, n.Value)
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			found = append(found, n.X)
		}
	}
	for i := range found {
		found[i] = ast.Unparen(found[i])
	}
	return found
}

// A reach is all that some code may use, through any depth of calls.
type reach struct {
	*writer
	home  *script.Package
	stage *types.Struct // whose fields are fixed values; may be nil
	reads bool          // the code may read files

	fields, globals, errors []*types.Var
	zoned                   bool   // it may use the local time zone
	obstacle                string // why it cannot travel

	seen       map[types.Object]bool
	seenTypes  map[types.Type]bool
	interfaces bool          // it may call methods through an interface
	methods    []*types.Func // that it might then call
}

func (w *writer) reach(home *script.Package) *reach {
	return &reach{writer: w, home: home, seen: map[types.Object]bool{}, seenTypes: map[types.Type]bool{}}
}

func (r *reach) refuse(pos token.Pos, format string, args ...any) {
	if r.obstacle != "" {
		return
	}
	r.obstacle = fmt.Sprintf(format, args...)
	if at := r.program.Fset.Position(pos); at.IsValid() && at.Filename != script.GeneratedName {
		r.obstacle += fmt.Sprintf(" (%s)", at)
	}
}

// walk adds the code under n.
func (r *reach) walk(pkg *script.Package, n ast.Node) {
	ast.Inspect(n, func(n ast.Node) bool {
		e, ok := n.(ast.Expr)
		if t := pkg.Info.TypeOf(e); ok && t != nil {
			r.meet(t)
			if m, ok := t.Underlying().(*types.Map); ok {
				r.compares(m.Key(), n.Pos())
			}
		}
		switch n := n.(type) {
		case *ast.Ident:
			r.use(pkg.Info.Uses[n], n.Pos())
			r.instance(pkg, n)
		case *ast.BinaryExpr:
			if (n.Op == token.EQL || n.Op == token.NEQ) && !pkg.Info.Types[n.X].IsNil() && !pkg.Info.Types[n.Y].IsNil() {
				r.compares(pkg.Info.TypeOf(n.X), n.Pos())
			}
		case *ast.SwitchStmt:
			if n.Tag != nil {
				r.compares(pkg.Info.TypeOf(n.Tag), n.Pos())
			}
		}
		return r.obstacle == ""
	})
	for r.interfaces && len(r.methods) > 0 {
		m := r.methods[0]
		r.methods = r.methods[1:]
		r.use(m, m.Pos())
	}
}

func (r *reach) compares(t types.Type, pos token.Pos) {
	if holdsAddress(t) {
		r.refuse(pos, "it compares values of type %s, which hold addresses", r.spell(t))
	}
}

func (r *reach) instance(pkg *script.Package, id *ast.Ident) {
	generic, _ := pkg.Info.Uses[id].(*types.Func)
	if args := pkg.Info.Instances[id].TypeArgs; args != nil && generic != nil {
		for i := range args.Len() {
			if generic.Signature().TypeParams().At(i).Constraint().Underlying().(*types.Interface).IsComparable() {
				r.compares(args.At(i), id.Pos())
			}
		}
	}
}

// meet notes the methods that a value of a type, or a part of it, might offer through an interface.
func (r *reach) meet(t types.Type) {
	if t = types.Unalias(t); r.seenTypes[t] || r.stage != nil && t.Underlying() == types.Type(r.stage) {
		return
	}
	r.seenTypes[t] = true
	if named, ok := t.(*types.Named); ok {
		r.zoned = r.zoned || named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "time"
		for arg := range named.TypeArgs().Types() {
			r.meet(arg)
		}
		if r.packages[named.Obj().Pkg()] == nil {
			return
		}
		for m := range named.Origin().Methods() {
			if r.dynamic[m.Name()] || implicit.MatchString(m.Name()) {
				r.methods = append(r.methods, m)
			}
		}
	}
	for _, part := range partsOf(t) {
		r.meet(part)
	}
}

func (r *reach) use(object types.Object, pos token.Pos) {
	switch o := object.(type) {
	case *types.Func:
		object = o.Origin()
	case *types.Var:
		object = o.Origin()
	}
	if object == nil || r.seen[object] {
		return
	}
	r.seen[object] = true
	switch o := object.(type) {
	case *types.Builtin:
		if o.Name() == "cap" || o.Name() == "recover" || o.Pkg() != nil || strings.HasPrefix(o.Name(), "print") {
			r.refuse(pos, "it calls %s", o.Name())
		}
	case *types.Func:
		r.function(o, pos)
	case *types.Var:
		if o.IsField() && r.stage != nil && slices.Contains(slices.Collect(r.stage.Fields()), o) {
			r.fields = append(r.fields, o)
		} else if o.Pkg() != nil && o.Parent() == o.Pkg().Scope() {
			r.global(o, pos)
		}
	}
}

func (r *reach) function(fn *types.Func, pos token.Pos) {
	for param := range fn.Signature().Params().Variables() {
		t := param.Type()
		if slice, ok := t.(*types.Slice); ok {
			t = slice.Elem()
		}
		_, generic := t.(*types.TypeParam)
		r.interfaces = r.interfaces || types.IsInterface(t) && !generic
	}
	receiver := fn.Signature().Recv()
	r.interfaces = r.interfaces || receiver != nil && types.IsInterface(receiver.Type())
	switch pkg, name := r.packages[fn.Pkg()], runtimeName(fn); {
	case name == "stage.HashOf":
		r.refuse(pos, "its key is not made of integers and strings alone, so each process would hash it in its own way")
	case name == "scan.ReadFileAhead":
		r.refuse(pos, "it opens files by name, and other ranks may not see the same ones")
	case name != "" || fn.Pkg() == nil:
	case pkg == nil:
		r.standard(fn, fn.FullName(), pos)
	case pkg.Cgo:
		r.refuse(pos, "it calls %s, in a package that uses cgo", fn.Name())
	case r.bodies[fn] != nil && r.bodies[fn].Body != nil:
		r.walk(pkg, r.bodies[fn])
	}
}

func (r *reach) standard(object types.Object, name string, pos token.Pos) {
	r.zoned = r.zoned || object.Pkg().Path() == "time"
	if !(r.reads && opensFiles.MatchString(name)) && (!portable.MatchString(object.Pkg().Path()) || effects.MatchString(name)) {
		r.refuse(pos, "it uses %s, which belongs to one process", name)
	}
}

func (r *reach) global(v *types.Var, pos token.Pos) {
	switch pkg := r.packages[v.Pkg()]; {
	case runtimeName(v) != "", isNamed(v.Type(), "stage.Site"), isNamed(v.Type(), "stage.Gate"): // Each process has its own.
	case pkg == nil:
		r.standard(v, v.Pkg().Path()+"."+v.Name(), pos)
	case !pkg.Own || pkg != r.home && !imports(r.home.Types, pkg.Types):
		r.refuse(pos, "it reads %s.%s, a variable of a package that makeparallel cannot copy from", v.Pkg().Name(), v.Name())
	case pkg == r.home && r.sentinels[v] != "":
		r.errors = append(r.errors, v)
	default:
		r.globals = append(r.globals, v)
		r.copies("it reads "+v.Name(), v.Type(), pos)
	}
}

func imports(from, to *types.Package) bool {
	seen := map[*types.Package]bool{}
	for queue := from.Imports(); len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]], queue = true, append(slices.Clip(queue), queue[0].Imports()...)
		}
	}
	return seen[to]
}

// shared returns expressions, for the file that holds pos, that point to the package-level variables.
func (r *reach) shared(pos token.Pos) (values []string) {
	for _, v := range r.globals {
		if v.Pkg() == r.home.Types {
			values = append(values, "&"+v.Name())
			continue
		}
		if pkg := r.packages[v.Pkg()]; r.accessors[v] == "" {
			r.accessors[v] = r.Fresh(pkg, "AddressOf_"+v.Name())
			r.Append(pkg, addedFile, fmt.Sprintf("// %s lets the other ranks be given a copy.\nfunc %[1]s() interface{} { return &%s }", r.accessors[v], v.Name()))
		}
		values = append(values, r.Import(pos, v.Pkg().Path())+"."+r.accessors[v]+"()")
	}
	if r.zoned {
		values = append(values, "&"+r.runtime(pos, "stage")+".LocalZone{}")
	}
	return values
}

// prelude returns statements that give a rank its own sentinel errors. Only their identity and text matter.
func (r *reach) prelude(pos token.Pos) (text string) {
	for _, v := range r.errors {
		text += fmt.Sprintf("%s.Sentinel(&%s, %s)\n", r.runtime(pos, "stage"), v.Name(), r.sentinels[v])
	}
	return text
}
