package distribute

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/ir"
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
	r, fields := s.check(call.Args[1], call.Args[2])
	if r.Obstacle != "" {
		say(onRankZero + r.Obstacle)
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
	if slices.ContainsFunc(r.Globals, func(v *types.Var) bool { return v.Name() == self }) {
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

func (s *staging) cargo() cargo {
	c := s.writer.cargo(s.pkg)
	c.Owner = s.named.Underlying().(*types.Struct)
	return c
}

// lowered returns the method that a selector names.
func (s *staging) lowered(e ast.Expr) *ir.Func {
	return s.facts.Func(s.facts.Ref(s.pkg.Info.Uses[e.(*ast.SelectorExpr).Sel].(*types.Func)))
}

// check returns the footprint of the code that would travel, and the fixed values among its fields.
func (s *staging) check(open, prepare ast.Expr) (cargo, []*types.Var) {
	r := s.cargo()
	if s.named.TypeParams().Len() > 0 || s.named.TypeArgs().Len() > 0 {
		r.Refuse(token.NoPos, "it is in a generic function")
		return r, nil
	}
	if other, _, _ := types.LookupFieldOrMethod(s.named, true, s.pkg.Types, "Fixed"); other != nil {
		r.Refuse(token.NoPos, "it uses the name Fixed, which a stage needs for itself")
	}
	r.Add(s.lowered(prepare))
	cursor := s.pkg.Info.TypeOf(prepare).(*types.Signature).Params().At(0).Type()
	if isNamed(cursor, "chunk.Items") {
		if row := cursor.(*types.Pointer).Elem().(*types.Named).TypeArgs().At(0); !isRow(row) {
			r.Refuse(token.NoPos, "its rows, of type %s, hold pointers", r.Spell(row))
		}
	}
	for _, piece := range s.pieces {
		results := slices.Collect(piece.Type().(*types.Named).TypeArgs().Types())
		switch {
		case isNamed(piece.Type(), "stage.Reduce"):
			r.Add(s.lowered(s.inits[piece].Args[0]))
			results = results[1:]
		case isNamed(piece.Type(), "stage.Keyed"):
			results = results[:2]
		}
		for _, t := range results {
			r.Copies("its results must return", t, token.NoPos)
		}
	}
	for stmt := range ir.All(s.lowered(open).Body) { // It may put sentinel errors in fields.
		for _, v := range stmt.Uses() {
			if v.Global && v.Object.Pkg() == s.pkg.Types && s.facts.Sentinel(v.Object) != nil {
				r.Global(v.Object, stmt.Pos)
			}
		}
	}
	fields := slices.DeleteFunc(r.Fields, func(f *types.Var) bool { return slices.Contains(s.pieces, f) })
	for _, f := range fields {
		r.Copies("it reads "+f.Name(), f.Type(), token.NoPos)
	}
	return r, fields
}

// keyedState returns the fields that a keyed commit reads, or why it cannot run
// on a copy of them. With nothing but numbers and strings in its entries and slots,
// it has no way to change the script's memory except by naming it.
func (s *staging) keyedState(piece *types.Var) ([]*types.Var, string) {
	r, commit := s.cargo(), s.lowered(s.inits[piece].Args[0])
	if slot, _ := piece.Type().(*types.Named).TypeArgs().At(2).Underlying().(*types.Struct); slot == nil || slot.NumFields() == 0 {
		return nil, "their state is updated in place"
	}
	for t := range piece.Type().(*types.Named).TypeArgs().Types() {
		if !isSimple(t, false) {
			return nil, "their state holds more than numbers and strings"
		}
	}
	if r.Add(commit); r.Obstacle != "" {
		return nil, r.Obstacle
	} else if len(r.Globals)+len(r.Sentinels) > 0 || r.Zoned {
		return nil, "their update uses package-level variables"
	}
	if obstacle := onlyReadsFields(s.facts.Graph(commit), commit.Params[0]); obstacle != "" {
		return nil, obstacle
	}
	for _, f := range r.Fields {
		r.Copies("their update reads "+f.Name(), f.Type(), token.NoPos)
	}
	return r.Fields, r.Obstacle
}

// onlyReadsFields returns "" if a method only copies simple values from its receiver, and from the tables in it.
func onlyReadsFields(flow *ir.Graph, receiver *ir.Var) (obstacle string) {
	var onlyLookedIn func(v *ir.Var) bool
	onlyLookedIn = func(v *ir.Var) bool {
		return isSimple(v.Typ, false) || !slices.ContainsFunc(flow.Uses[v], func(use *ir.Stmt) bool {
			return use.Op != ir.Lookup && use.Op != ir.Load && !use.IsBuiltin("len") || !onlyLookedIn(use.Dst[0])
		})
	}
	for _, use := range flow.Uses[receiver] {
		if use.Op != ir.Load || len(use.Place.Path) == 0 {
			return "their update writes to more than a map's entry"
		} else if !onlyLookedIn(use.Dst[0]) {
			return "their update uses " + use.Place.Path[0].Field.Name() + " as a whole"
		}
	}
	return ""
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
