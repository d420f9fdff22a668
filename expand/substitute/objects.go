package substitute

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// Objects substitutes the values that keep their library's type: readers and writers. Type switches, %T, comparison,
// embedding and every signature are therefore as they were. What could still tell is ruled out for each object:
//
//   - Its private fields differ. So nothing may format it, copy it, or hand it to opaque code.
//   - The runtime must hear of some operations. So each of those must be a call, by name, that can be rewritten.
//   - One call may make several objects, in different frames. They are substituted together or not at all.
type Objects struct {
	checker
	calls    map[ast.Node][]site      // of the operations that have entries
	bound    map[*pointsto.Loc]site   // a method value of one that must be replaced
	verdicts map[*pointsto.Loc]*Value // shared by the objects that go together
}

// A Value is some objects that go together, with all that must be replaced for them.
type Value struct {
	// Obstacle says why they cannot be substituted, as a predicate of the value, and Pos where. It is "" if they can.
	Obstacle string
	Pos      token.Pos

	calls []*ir.Stmt
}

// NewObjects prepares to answer for the program of the facts.
func NewObjects(facts *analysis.Facts) *Objects {
	o := &Objects{checker{facts}, map[ast.Node][]site{}, map[*pointsto.Loc]site{}, map[*pointsto.Loc]*Value{}}
	for s := range facts.Points.Sites() {
		switch form, op := library.OperationOf(s.Stmt); {
		case form != nil && s.Stmt.Op == ir.Call:
			o.calls[s.Stmt.Node] = append(o.calls[s.Stmt.Node], s)
		case op.Call != (library.Name{}):
			for _, a := range s.Frame.Pointees(s.Stmt.Args[0]) {
				o.bound[a.Loc] = s
			}
		}
	}
	return o
}

// Check returns the values for some memory of the form's type. If one cannot be substituted, it returns just that one, second.
func (o *Objects) Check(form *library.Form, locs []*pointsto.Loc) (values []*Value, refused *Value) {
	for _, l := range locs {
		if l.Type == nil && !form.Replaces() { // A library has made it, and the stage takes it as it is.
			continue
		}
		if o.verdicts[l] == nil {
			o.judge(form, l)
		}
		if values = append(values, o.verdicts[l]); o.verdicts[l].Obstacle != "" {
			return nil, o.verdicts[l]
		}
	}
	return values, nil
}

// Beneath returns the values among a reader's inputs that can be substituted. Any other is only read more slowly.
func (o *Objects) Beneath(inputs []pointsto.Access) (values []*Value) {
	for _, a := range inputs {
		if form := library.FormOf(a.Loc.Type); form != nil && library.Decompresses(a.Loc.Type) {
			found, _ := o.Check(form, []*pointsto.Loc{a.Loc})
			values = append(values, found...)
		}
	}
	return values
}

// Specialise returns the value that replaces the call s by its specialised function, or nil if that cannot be written.
func (o *Objects) Specialise(s site) *Value {
	if form, _ := library.OperationOf(s.Stmt); o.callObstacle(form, s) != "" {
		return nil
	}
	return &Value{calls: []*ir.Stmt{s.Stmt}}
}

// judge gives a verdict on first, and on the objects that go with it.
func (o *Objects) judge(form *library.Form, first *pointsto.Loc) {
	v := new(Value)
	refuse := func(s site, obstacle string) {
		if v.Obstacle == "" && obstacle != "" {
			if v.Obstacle = obstacle; s.Frame != nil {
				v.Pos = o.Points.Pos(s)
			}
		}
	}
	seen := map[ast.Node]bool{}
	for work := []*pointsto.Loc{first}; len(work) > 0; work = work[1:] {
		l := work[0]
		if o.verdicts[l] == v {
			continue
		}
		o.verdicts[l] = v
		sites, made := o.Touching(pointsto.Accesses(work[:1])), l.Object.Site
		if form.Replaces() && (l.Type == nil || made.Frame != nil && made.Stmt.Op == ir.Call) {
			if made.Frame == nil || made.Frame.Analysis != o.Points || !isMaker(made.Stmt) {
				refuse(made, "is not made by a call that can be rewritten")
				continue
			}
			sites = append(sites, made)
		}
		if s, ok := o.bound[l]; ok {
			refuse(s, "is used through a method value")
		}
		for _, s := range sites {
			owner, op := library.OperationOf(s.Stmt)
			if owner != form || op.Call == (library.Name{}) {
				refuse(s, o.exposure(form, l, s))
				continue
			}
			if refuse(s, o.callObstacle(form, s)); seen[s.Stmt.Node] {
				continue
			}
			seen[s.Stmt.Node], v.calls = true, append(v.calls, s.Stmt)
			for _, other := range o.calls[s.Stmt.Node] {
				work = append(work, o.madeAt(other)...)
			}
		}
	}
}

func isMaker(s *ir.Stmt) bool {
	_, op := library.OperationOf(s)
	return op.Makes
}

// madeAt returns the objects that become substituted when the call at s is replaced.
func (o *Objects) madeAt(s site) []*pointsto.Loc {
	if !isMaker(s.Stmt) {
		return nil
	}
	made := s.Stmt.Args[0]
	if s.Stmt.Callee.(*ir.FuncRef).Object.Signature().Recv() == nil {
		made = s.Stmt.Dst[0]
	}
	return s.Frame.PointsTo(made)
}

// callObstacle is obstacle for a call, whose operands must be such as can be moved to another.
func (o *Objects) callObstacle(form *library.Form, s site) string {
	call, _ := s.Stmt.Node.(*ast.CallExpr)
	if call == nil {
		return o.obstacle(operation{form: form})
	}
	pkg, _ := o.Script.FileOf(call.Pos())
	if s.Stmt.Callee.(*ir.FuncRef).Object.Signature().Recv() != nil {
		fields, ok := embedding(pkg, call)
		if !ok || len(call.Args) != len(s.Stmt.Args)-1 || slices.ContainsFunc(fields, func(f *types.Var) bool { return !o.From(pkg.Types).Sees(f) }) {
			return "is used in a call that cannot be rewritten"
		}
	}
	return o.obstacle(operation{form: form, node: call})
}

// exposure says how the statement at s, which touches l and is not replaced, could tell that l is substituted, or returns "".
func (o *Objects) exposure(form *library.Form, l *pointsto.Loc, s site) string {
	stmt, object := s.Stmt, pointsto.Accesses([]*pointsto.Loc{l})
	if stmt.Op != ir.Call && !stmt.IsBuiltin("panic") && stmt.Op != ir.Range {
		if stmt.Place != nil && !ir.Holds(stmt.Place.Typ, form.Type.IsType) { // It is an exported field.
			return ""
		}
		return "is copied"
	}
	if o.Points.Own(s).Opaque.Stmt != nil {
		return "is shared with unknown code"
	}
	for _, spec := range s.Library() {
		// The standard library calls none of the replaced methods, on whatever it is given.
		if form.Replaces() && !spec.Standard && !isMethodOf(form, stmt) {
			return "is given to a library, which may use it behind the runtime's back"
		}
		for i, arg := range stmt.Args {
			formats := spec.May(library.Formats) && !spec.Uses.Has(min(i, library.MaxArgs-1)) && !library.ShowsOnlyType(stmt, i)
			if formats && o.Points.Overlaps(object, s.Frame.Reach(arg)) {
				return "may be printed, with what it has buffered"
			}
		}
	}
	return ""
}

func isMethodOf(form *library.Form, s *ir.Stmt) bool {
	ref, ok := s.Callee.(*ir.FuncRef)
	return ok && ref.Object.Pkg().Path() == form.Type.Path && library.ReceiverName(ref.Object) == form.Type.Name
}

// Rewrite returns the edits that substitute the values, and the function that each call must now go to wherever it is copied.
//
//	dec := json.NewDecoder(f)        dec := scan.NewDecoder(f)
//	dec.UseNumber()                  scan.UseNumber(dec)
func (o *Objects) Rewrite(editor *script.Editor, values []*Value) ([]Edit, map[ast.Node]library.Name) {
	r, done, replaced := &rewriter{editor: editor}, map[ast.Node]bool{}, map[ast.Node]library.Name{}
	for _, v := range values {
		for _, s := range v.calls {
			if done[s.Node] {
				continue
			}
			_, op := library.OperationOf(s)
			if done[s.Node] = true; op.Call != (library.Name{}) {
				replaced[s.Node] = op.Call
			}
			pkg, _ := o.Script.FileOf(s.Node.Pos())
			r.call(pkg, s.Node.(*ast.CallExpr), cmp.Or(op.Call, op.Specialised))
		}
	}
	return r.finish(), replaced
}
