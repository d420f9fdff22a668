package distribute

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/plan"
	"github.com/makeparallel/makeparallel/internal/script"
)

const onRankZero = "runs on rank 0: "

// A staging is one generated stage, as its method start shows it.
type staging struct {
	*writer
	pkg    *script.Package
	named  *types.Named
	self   string // the receiver's name
	pieces []*types.Var
	inits  map[*types.Var]*ast.CallExpr
}

// stage lets a stage travel, given its method start and that method's call of stage.Start.
func (w *writer) stage(pkg *script.Package, file *script.File, start *ast.FuncDecl, call *ast.CallExpr) {
	receiver := pkg.Info.Defs[start.Recv.List[0].Names[0]]
	s := &staging{writer: w, pkg: pkg, self: receiver.Name(), named: receiver.Type().(*types.Pointer).Elem().(*types.Named),
		inits: map[*types.Var]*ast.CallExpr{}}
	name := s.named.Obj().Name()
	isOwn := func(l *plan.Loop) bool { return l.Stage == name && l.Package == pkg.Types.Path() }
	say := func(text string) { w.report(text, isOwn) }
	for _, arg := range call.Args[3:] {
		s.pieces = append(s.pieces, s.field(arg.(*ast.UnaryExpr).X))
	}
	var last ast.Stmt // that holds the call
	for _, stmt := range start.Body.List {
		if stmt.Pos() <= call.Pos() {
			last = stmt
		}
		if e, ok := stmt.(*ast.ExprStmt); ok {
			if init, ok := e.X.(*ast.CallExpr); ok && strings.HasSuffix(runtimeCallee(pkg, init), ".Init") {
				s.inits[s.field(init.Fun.(*ast.SelectorExpr).X)] = init
			}
		}
	}
	r, fields := s.check(call.Args[2])
	if r.obstacle != "" {
		say(onRankZero + r.obstacle)
		return
	}
	say("runs on all ranks")
	var shared []*types.Var
	if i := slices.IndexFunc(w.plan.Loops, isOwn); i >= 0 {
		shared = s.share(fields, w.plan.Loops[i].Steady())
	}
	if shared != nil {
		say("each rank keeps its own share of the rows")
	}

	pos, here := call.Pos(), ""
	stage, owner := w.runtime(pos, "stage"), w.Fresh(pkg, "owner")
	there := r.prelude(pos) + s.self + " := &" + name + "{}\n"
	for _, piece := range s.pieces {
		init := s.inits[piece]
		if isNamed(piece.Type(), "stage.Reduce") {
			there += s.text(init) + "\n"
		} else if isNamed(piece.Type(), "stage.Keyed") {
			if spread := s.spreadModel(piece); spread != "" {
				there += spread
				say("its keys are shuffled between the ranks")
				continue
			}
			state, obstacle := s.keyedState(piece)
			if obstacle != "" {
				say("its keys are committed on rank 0: " + obstacle)
				continue
			}
			// The commit has a stage to itself, so that its state can be replaced while prepare runs.
			there += fmt.Sprintf("{\n%s := &%s{}\n%s.%s.Init(%[1]s.%[5]s, nil, %[6]s)\n%[3]s.%[4]s.Spread(%[7]s)\n}\n", owner, name, s.self, piece.Name(),
				init.Args[0].(*ast.SelectorExpr).Sel.Name, s.text(init.Args[2]), strings.Join(addresses(owner, state), ", "))
			here += fmt.Sprintf("\n%s.%s.Spread(%s)", s.self, piece.Name(), strings.Join(addresses(s.self, state), ", "))
			say("its keys are shuffled between the ranks")
		}
	}
	args := []string{s.self, s.text(call.Args[0])}
	for _, arg := range call.Args[2:] {
		args = append(args, s.text(arg))
	}
	w.Insert(last.End(), fmt.Sprintf("%s\n%s.run.Travel(%[2]s)", here, s.self))
	s.place()
	self := s.self
	if slices.ContainsFunc(r.globals, func(v *types.Var) bool { return v.Name() == self }) {
		self = owner
	}
	fixed := addresses(self, slices.DeleteFunc(fields, func(f *types.Var) bool { return slices.Contains(shared, f) }))
	for _, f := range shared {
		fixed = append(fixed, fmt.Sprintf("%s.Share(%s.%s)", stage, self, f.Name()))
	}
	w.declare(file, fmt.Sprintf("// Fixed lists what the other ranks are given copies of.\nfunc (%s *%s) Fixed() (string, []interface{}) {\nreturn %q, []interface{}{%s}\n}",
		self, name, pkg.Types.Path()+"."+name, strings.Join(append(fixed, r.shared(pos)...), ", ")))
	w.guest(pkg, file, strings.TrimSuffix(name, "Stage"), "prepare chunks for "+name,
		fmt.Sprintf("%sreturn %s.Host(%s)\n", there, stage, strings.Join(args, ", ")))
}

func addresses(owner string, fields []*types.Var) (list []string) {
	for _, f := range fields {
		list = append(list, "&"+owner+"."+f.Name())
	}
	return list
}

func (s *staging) text(n ast.Node) string { return s.program.Text(n.Pos(), n.End()) }

func (s *staging) field(e ast.Expr) *types.Var {
	return s.pkg.Info.Uses[e.(*ast.SelectorExpr).Sel].(*types.Var)
}

func (s *staging) reach() *reach {
	r := s.writer.reach(s.pkg)
	r.stage = s.named.Underlying().(*types.Struct)
	return r
}

// check returns the reach of the code that would travel, and the fixed values among its fields.
func (s *staging) check(prepare ast.Expr) (*reach, []*types.Var) {
	r := s.reach()
	if s.named.TypeParams().Len() > 0 || s.named.TypeArgs().Len() > 0 {
		r.refuse(token.NoPos, "it is in a generic function")
	}
	if other, _, _ := types.LookupFieldOrMethod(s.named, true, s.pkg.Types, "Fixed"); other != nil {
		r.refuse(token.NoPos, "it uses the name Fixed, which a stage needs for itself")
	}
	r.walk(s.pkg, prepare)
	cursor := s.pkg.Info.TypeOf(prepare).(*types.Signature).Params().At(0).Type()
	if isNamed(cursor, "chunk.Items") {
		if row := cursor.(*types.Pointer).Elem().(*types.Named).TypeArgs().At(0); !isRow(row) {
			r.refuse(token.NoPos, "its rows, of type %s, hold pointers", r.spell(row))
		}
	}
	for _, piece := range s.pieces {
		results := slices.Collect(piece.Type().(*types.Named).TypeArgs().Types())
		switch {
		case isNamed(piece.Type(), "stage.Reduce"):
			r.walk(s.pkg, s.inits[piece].Args[0])
			results = results[1:]
		case isNamed(piece.Type(), "stage.Keyed"):
			results = results[:2]
		}
		for _, t := range results {
			r.copies("its results must return", t, token.NoPos)
		}
	}
	ast.Inspect(s.open(), func(n ast.Node) bool { // which may put sentinel errors in fields
		id, _ := n.(*ast.Ident)
		if v, ok := s.pkg.Info.Uses[id].(*types.Var); ok && s.sentinels[v] != "" && v.Pkg() == s.pkg.Types {
			r.use(v, id.Pos())
		}
		return true
	})
	fields := slices.DeleteFunc(r.fields, func(f *types.Var) bool { return slices.Contains(s.pieces, f) })
	for _, f := range fields {
		r.copies("it reads "+f.Name(), f.Type(), token.NoPos)
	}
	return r, fields
}

// keyedState returns the fields that a keyed commit reads, or why it cannot run
// on a copy of them. With nothing but numbers and strings in its entries and slots,
// it has no way to change the script's memory except by naming it.
func (s *staging) keyedState(piece *types.Var) ([]*types.Var, string) {
	r, commit := s.reach(), s.inits[piece].Args[0].(*ast.SelectorExpr)
	if slot, _ := piece.Type().(*types.Named).TypeArgs().At(2).Underlying().(*types.Struct); slot == nil || slot.NumFields() == 0 {
		return nil, "their state is updated in place"
	}
	for t := range piece.Type().(*types.Named).TypeArgs().Types() {
		if !isSimple(t, false) {
			return nil, "their state holds more than numbers and strings"
		}
	}
	if r.walk(s.pkg, commit); r.obstacle != "" {
		return nil, r.obstacle
	} else if len(r.globals)+len(r.errors) > 0 || r.zoned {
		return nil, "their update uses package-level variables"
	}
	// A field may be copied if it is simple, and looked up in if it is a table of simple values.
	allowed, obstacle := map[ast.Node]bool{}, ""
	ast.Inspect(s.bodies[s.pkg.Info.Uses[commit.Sel].(*types.Func)].Body, func(n ast.Node) bool {
		changed := targets(n)
		if slice, ok := n.(*ast.SliceExpr); ok {
			changed = append(changed, slice.X)
		} else if method, ok := n.(*ast.SelectorExpr); ok && s.pkg.Info.Selections[method] != nil && s.pkg.Info.Selections[method].Kind() != types.FieldVal {
			changed = append(changed, method.X)
		}
		for _, target := range changed {
			if id := root(target); id != nil && s.pkg.Info.Uses[id] != nil && s.isStage(s.pkg.Info.Uses[id].Type()) {
				obstacle = "their update writes to more than a map's entry"
			}
		}
		switch n := n.(type) {
		case *ast.IndexExpr:
			allowed[n.X] = isSimple(s.pkg.Info.TypeOf(n), false) || s.isLookup(n)
		case *ast.SelectorExpr:
			if t := s.pkg.Info.TypeOf(n.X); t != nil && s.isStage(t) && !allowed[n] && !isSimple(s.pkg.Info.TypeOf(n), false) {
				obstacle = "their update uses " + n.Sel.Name + " as a whole"
			}
		}
		return true
	})
	for _, f := range r.fields {
		r.copies("their update reads "+f.Name(), f.Type(), token.NoPos)
	}
	if obstacle == "" {
		obstacle = r.obstacle
	}
	return r.fields, obstacle
}

// isLookup reports whether e is a map's entry with a simple value, also in the form that gives two results.
func (s *staging) isLookup(e *ast.IndexExpr) bool {
	m, ok := s.pkg.Info.TypeOf(e.X).Underlying().(*types.Map)
	return ok && isSimple(m.Elem(), false)
}

func (s *staging) isStage(t types.Type) bool { return types.Identical(t, types.NewPointer(s.named)) }

// root returns the variable that a place is a part of, or nil.
func root(e ast.Expr) *ast.Ident {
	for {
		switch x := ast.Unparen(e).(type) {
		case *ast.Ident:
			return x
		case *ast.SelectorExpr:
			e = x.X
		case *ast.IndexExpr:
			e = x.X
		case *ast.StarExpr:
			e = x.X
		default:
			return nil
		}
	}
}

func (s *staging) method(name string) *ast.FuncDecl {
	method, _, _ := types.LookupFieldOrMethod(s.named, true, s.pkg.Types, name)
	return s.bodies[method.(*types.Func).Origin()]
}

func (s *staging) open() *ast.BlockStmt { return s.method("open").Body }

// place sends each row to the rank of the group that it is weighed by.
func (s *staging) place() {
	for _, stmt := range s.open().List {
		e, _ := stmt.(*ast.ExprStmt)
		if e == nil {
			continue
		}
		weigh, _ := e.X.(*ast.CallExpr)
		if weigh == nil || runtimeCallee(s.pkg, weigh) != "stage.Weigh" {
			continue
		}
		size := weigh.Args[0].(*ast.FuncLit)
		if last, ok := size.Body.List[len(size.Body.List)-1].(*ast.ReturnStmt); ok {
			if count, ok := last.Results[0].(*ast.CallExpr); ok && runtimeCallee(s.pkg, count) == "chunk.Count" {
				name := count.Fun.(*ast.SelectorExpr).Sel
				s.Insert(stmt.End(), fmt.Sprintf("\n%s.Place(%sRank%s)", s.text(weigh.Fun.(*ast.SelectorExpr).X),
					s.program.Text(size.Pos(), name.Pos()), s.program.Text(name.End(), size.End())))
			}
		}
	}
}
