package tasks

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/directive"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A change is what a task's copy of the script's text does differently at one node.
type change struct {
	kind   changeKind
	callee *types.Func // for redirect
	size   int64       // of an element, for afford
}

type changeKind int

const (
	check    changeKind = iota // a loop polls in each turn
	afford                     // a call of make gives up on too large a size
	redirect                   // a call goes to the copy of its function
	clone                      // a function has a copy
	deepen                     // and that counts its depth
)

// polls holds the changes that let tasks give up.
type polls map[ast.Node]change

func (p *polls) add(more polls) {
	if *p == nil {
		*p = polls{}
	}
	for n, c := range more {
		if c.kind >= (*p)[n].kind {
			(*p)[n] = c
		}
	}
}

const (
	longLoop        = 100_000 // turns that are worth interrupting
	largeAllocation = 8 << 20 // bytes that may not fit the budget
)

// pollsOf returns the changes to the statements and their callees, or false if they are needed where none can be made.
// A task that the script may leave behind also polls in loops that are merely long, or that may fill the memory.
func (h *host) pollsOf(stmts []*ir.Stmt, stoppable bool) (polls, bool) {
	p := &poller{host: h, stoppable: stoppable, polls: polls{}, needs: map[*pointsto.Frame]need{}, open: map[*pointsto.Frame]bool{}}
	for _, frame := range h.frames {
		p.visit(frame, stmts)
	}
	return p.polls, !p.refused
}

// A need says how much some code needs to poll.
type need int

const (
	never  need = iota
	better      // it may take long
	must        // it may never end, or may end the process
)

type poller struct {
	*host
	stoppable bool
	polls     polls
	needs     map[*pointsto.Frame]need
	open      map[*pointsto.Frame]bool // being visited
	refused   bool
}

func (p *poller) visit(frame *pointsto.Frame, stmts []*ir.Stmt) need {
	most := never
	code := p.In(frame)
	note := func(s *ir.Stmt, n need, c change) {
		if n != never {
			p.refused = p.refused || s.Node == nil
			p.polls[s.Node], most = c, max(most, n)
		}
	}
	for s := range ir.All(stmts) {
		site := pointsto.Site{Frame: frame, Stmt: s}
		ref, _ := s.Callee.(*ir.FuncRef)
		// Chunked variables share logs and budgets that the analysis does not see.
		if s.Op == ir.Goto || p.Directives.Covers(directive.Serial, s.Pos) ||
			ref != nil && library.InRuntime(ref.Object) {
			p.refused = true
		}
		// A stage is better off with all the ranks than a task is with one.
		p.refused = p.refused || p.Cluster && p.staged[s]
		if s.IsLoop() {
			note(s, p.loopNeed(site), change{kind: check})
		} else if bound := code.OwnBound(s); s.IsBuiltin("make") && (!bound.Sure() || code.Allocation(s) > largeAllocation) {
			note(s, must, change{kind: afford, size: code.Demands(s)[0].Bytes})
		} else if !bound.Sure() {
			p.refused = true
		}
		for _, callee := range site.Callees() {
			n := p.needOf(callee)
			if n != never && p.redirects(site, callee) {
				note(s, n, change{kind: redirect, callee: ref.Object})
				p.polls.add(polls{callee.Func.Syntax: {kind: clone}})
			} else if n == must {
				p.refused = true
			}
		}
	}
	return most
}

func (p *poller) needOf(frame *pointsto.Frame) need {
	if p.open[frame] {
		p.polls[frame.Func.Syntax] = change{kind: deepen}
		return must
	}
	if n, known := p.needs[frame]; known {
		return n
	}
	// The changes inside a function count only if it is copied.
	outside := p.polls
	p.polls, p.open[frame] = polls{}, true
	n := p.visit(frame, frame.Func.Body)
	p.needs[frame], p.open[frame] = n, false
	if _, declared := frame.Func.Syntax.(*ast.FuncDecl); declared && frame.Func.Package == p.pkg.Types {
		outside.add(p.polls)
	}
	p.polls = outside
	return n
}

func (p *poller) loopNeed(site pointsto.Site) need {
	g := p.Graph(site.Frame.Func)
	if !p.In(site.Frame).OwnBound(site.Stmt).Sure() {
		return must
	}
	if turns, _ := analysis.Turns(g, site.Stmt); p.stoppable && (turns >= longLoop || ir.Any(site.Stmt.Body, func(s *ir.Stmt) bool {
		return s.IsLoop() || s.IsBuiltin("make") || len(pointsto.Site{Frame: site.Frame, Stmt: s}.Callees()) > 0
	})) {
		return better
	}
	return never
}

// redirects reports whether the call can go to a copy of the function that has one more parameter in front.
func (p *poller) redirects(site pointsto.Site, callee *pointsto.Frame) bool {
	s := site.Stmt
	ref, _ := s.Callee.(*ir.FuncRef)
	call, _ := s.Node.(*ast.CallExpr)
	decl, _ := callee.Func.Syntax.(*ast.FuncDecl)
	if ref == nil || call == nil || decl == nil || postponed(s) || p.Func(ref) != callee.Func || calledName(call) == nil ||
		callee.Func.Package != p.pkg.Types || site.Frame.Func.Package != p.pkg.Types || p.InliningMatters(callee) {
		return false
	}
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && p.pkg.Info.Selections[selector].Kind() != types.MethodVal {
		return false
	}
	if len(call.Args) == 1 {
		if _, several := p.pkg.Info.TypeOf(call.Args[0]).(*types.Tuple); several {
			return false
		}
	}
	return !slices.ContainsFunc(decl.Type.Params.List, func(f *ast.Field) bool { return len(f.Names) == 0 })
}

// calledName returns the name of the function or method in a call, or nil.
func calledName(call *ast.CallExpr) *ast.Ident {
	_, name := script.Called(call)
	return name
}
