package analysis

import (
	"cmp"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A for statement ends if some register, its measure, moves one way in every turn and cannot do so for ever:
//
//	for i < len(s) { ...; i += 1 + j }     an integer rises to a limit, by a test or because it is an index
//	for n > 0 { ...; n-- }                 or falls to one
//	for n > 0 { ...; n /= 10 }             an integer is divided, which can happen 64 times
//	for len(s) > 0 { ...; s = s[n:] }      a string or slice gets shorter
//
// The proof tries each register that the loop sets. It runs the body on abstract states, which say of each register
// whether it is at least as far on as the measure was when the turn began, or strictly further. It succeeds if on every
// path round the loop the measure has moved strictly on, and a value that far on has been held to a limit.

type direction int

const (
	rises direction = iota
	falls
	divides
	shortens
)

// progress returns how sure it is that a Loop ends if its body does.
func (c Code) progress(loop *ir.Stmt) Bound {
	if b, known := c.loops[loopKey{c.Frame, loop}]; known && c.Fixed == nil {
		return b
	}
	var best Bound
	tried := map[*ir.Var]bool{}
	for s := range ir.All(loop.Body) {
		if s.Op != ir.Copy || tried[s.Dst[0]] || best.Sure() || !c.Flow.LiveAt(loop, s.Dst[0]) {
			continue
		}
		measure := s.Dst[0]
		tried[measure] = true
		var directions []direction
		if ir.Is(measure.Typ, types.IsInteger) {
			directions = []direction{rises, falls, divides}
		} else if ir.IsString(measure.Typ) || ir.IsSlice(measure.Typ) {
			directions = []direction{shortens}
		}
		for _, d := range directions {
			p := &prover{Code: c, loop: loop, measure: measure, direction: d, exits: map[*ir.Stmt][]*path{}}
			if b := p.prove(); b.Ending > best.Ending || b.Sure() {
				best = b
			}
		}
	}
	if !c.Flow.Reaches(loop, loop, nil) || !best.Sure() && c.consumes(loop) {
		best = bounded
	}
	if c.Fixed == nil {
		c.loops[loopKey{c.Frame, loop}] = best
	}
	return best
}

type loopKey struct {
	frame *pointsto.Frame
	loop  *ir.Stmt
}

type prover struct {
	Code
	loop      *ir.Stmt
	measure   *ir.Var
	direction direction
	exits     map[*ir.Stmt][]*path // that have jumped to the end of a block or an inner loop
	work      int
}

// A path is what is known at one point of a turn. Whatever a map lacks is not known.
type path struct {
	ahead map[*ir.Var]int      // 0 if it is at least as far on as the measure was, and 1 if it is strictly further
	least map[*ir.Var]int      // a lower bound, from -1 to 1
	truth map[*ir.Var]bool     // of conditions
	tests map[*ir.Var]*ir.Stmt // the comparisons that conditions stand for, while their operands are unchanged
	// limits holds what some value that is ahead has been found to be short of, the first on each path that was merged.
	// For a measure that needs no limit, it has an entry if that is known not to be empty.
	limits []ir.Value
}

// These bound the proof's work. Past the first, paths are merged; past the second, it fails.
const (
	maxPaths     = 8
	maxProofWork = 20_000
)

func (p *path) clone() *path {
	return &path{maps.Clone(p.ahead), maps.Clone(p.least), maps.Clone(p.truth), maps.Clone(p.tests), slices.Clip(p.limits)}
}

// merge weakens p to what q knows too, and reports whether p changed.
func (p *path) merge(q *path) bool {
	size := func() (n int) {
		for _, m := range []map[*ir.Var]int{p.ahead, p.least} {
			for _, bound := range m {
				n += bound + 2
			}
		}
		return n + len(p.truth) + len(p.tests) + min(len(p.limits), 1)
	}
	before := size()
	for _, pair := range [][2]map[*ir.Var]int{{p.ahead, q.ahead}, {p.least, q.least}} {
		for v, x := range pair[0] {
			if y, known := pair[1][v]; known {
				pair[0][v] = min(x, y)
			} else {
				delete(pair[0], v)
			}
		}
	}
	maps.DeleteFunc(p.truth, func(v *ir.Var, x bool) bool { y, known := q.truth[v]; return !known || x != y })
	maps.DeleteFunc(p.tests, func(v *ir.Var, s *ir.Stmt) bool { return q.tests[v] != s })
	if len(q.limits) == 0 {
		p.limits = nil
	}
	for _, limit := range q.limits {
		if len(p.limits) > 0 && !slices.Contains(p.limits, limit) {
			p.limits = append(p.limits, limit)
		}
	}
	return size() != before
}

func merged(paths []*path) *path {
	for _, q := range paths[1:] {
		paths[0].merge(q)
	}
	return paths[0]
}

func (p *prover) prove() Bound {
	start := &path{ahead: map[*ir.Var]int{p.measure: 0}, least: map[*ir.Var]int{}, truth: map[*ir.Var]bool{}, tests: map[*ir.Var]*ir.Stmt{}}
	b := bounded
	for _, round := range p.list(p.loop.Body, []*path{start}) {
		if round.ahead[p.measure] != 1 {
			return Bound{}
		}
		if p.direction == rises || p.direction == falls {
			if len(round.limits) == 0 {
				return Bound{}
			}
			b = b.and(p.distance(round.limits))
		}
	}
	if p.work > maxProofWork {
		return Bound{}
	}
	return b
}

// distance judges how far the measure has to go: from its first value to the limits. An index starts within them.
func (p *prover) distance(limits []ir.Value) Bound {
	m := modesty{Code: p.Code, open: map[*ir.Var]int{}, done: map[*ir.Var]Bound{}}
	b := bounded
	for _, limit := range limits {
		if ir.Is(limit.Type(), types.IsInteger) {
			b = b.and(m.of(limit)).and(m.initial(p.measure))
			for _, def := range p.Flow.Defs[p.measure] {
				if !p.Flow.Inside(def, p.loop) {
					b = b.and(m.defined(def, p.measure))
				}
			}
		}
	}
	return b
}

func (p *prover) list(list []*ir.Stmt, paths []*path) []*path {
	for _, s := range list {
		if p.work += len(paths); len(paths) == 0 || p.work > maxProofWork {
			return nil
		}
		if paths = p.stmt(s, paths); len(paths) > maxPaths {
			paths = []*path{merged(paths)}
		}
	}
	return paths
}

func (p *prover) stmt(s *ir.Stmt, paths []*path) []*path {
	switch {
	case s.Op == ir.If:
		var taken, passed []*path
		for _, q := range paths {
			if yes := p.assume(q.clone(), s.Args[0], true); yes != nil {
				taken = append(taken, yes)
			}
			if no := p.assume(q, s.Args[0], false); no != nil {
				passed = append(passed, no)
			}
		}
		return append(p.list(s.Body, taken), p.list(s.Else, passed)...)
	case s.Op == ir.Block:
		return append(p.list(s.Body, paths), p.left(s)...)
	case s.IsLoop():
		return p.inner(s, merged(paths))
	case s.Op == ir.Goto && slices.ContainsFunc(p.Flow.Stmts, func(t *ir.Stmt) bool {
		return t.Op == ir.Label && t.Name == s.Name && p.Flow.Inside(t, p.loop)
	}):
		p.work = maxProofWork + 1
		return nil
	case s.Op == ir.Break:
		p.exits[s.Target] = append(p.exits[s.Target], paths...)
		return nil
	case s.Ends():
		return nil
	}
	for _, q := range paths {
		p.step(q, s)
	}
	return paths
}

func (p *prover) left(s *ir.Stmt) []*path {
	defer delete(p.exits, s)
	return p.exits[s]
}

// inner runs a nested loop until what is known at its head no longer weakens.
func (p *prover) inner(s *ir.Stmt, head *path) []*path {
	for {
		turn := head.clone()
		for _, v := range s.Dst {
			turn.forget(v)
		}
		if len(s.Dst) > 0 && !ir.IsMap(s.Args[0].Type()) && !ir.IsFunc(s.Args[0].Type()) && ir.Is(s.Dst[0].Typ, types.IsInteger) {
			if !ir.IsChan(s.Args[0].Type()) {
				turn.least[s.Dst[0]] = 0
			}
		}
		rounds, exits := p.list(s.Body, []*path{turn}), p.left(s)
		if len(rounds) > 0 && head.merge(merged(rounds)) {
			continue
		}
		if s.Op == ir.Range {
			exits = append(exits, head)
		}
		return exits
	}
}

func (q *path) forget(v *ir.Var) {
	delete(q.ahead, v)
	delete(q.least, v)
	delete(q.truth, v)
	maps.DeleteFunc(q.tests, func(cond *ir.Var, s *ir.Stmt) bool { return cond == v || slices.Contains(s.Uses(), v) })
}

func (q *path) aheadOf(value ir.Value) (int, bool) {
	v, _ := value.(*ir.Var)
	n, known := q.ahead[v]
	return n, known
}

func (q *path) leastOf(value ir.Value) (int, bool) {
	if n, constant := ir.IntOf(value); constant {
		return int(min(n, 1)), n >= -1
	}
	v, _ := value.(*ir.Var)
	if n, known := q.least[v]; known {
		return n, true
	}
	return 0, value != nil && ir.Is(value.Type(), types.IsUnsigned)
}

// step follows a statement that is no jump and holds no others.
func (p *prover) step(q *path, s *ir.Stmt) {
	p.noteIndex(q, s)
	ahead, isAhead := p.advance(q, s)
	least := map[*ir.Var]int{}
	for i, v := range s.Dst {
		if n, known := p.lowerBound(q, s, i); known {
			least[v] = min(n, 1)
		}
	}
	var truth, known bool
	var test *ir.Stmt
	if s.Op == ir.Copy {
		from, _ := s.Args[0].(*ir.Var)
		if truth, known = q.truth[from]; !known {
			truth, known = ir.BoolOf(s.Args[0])
		}
		test = q.tests[from]
	} else if s.Op == ir.Binary && ir.Is(s.Dst[0].Typ, types.IsBoolean) {
		test = s
	}
	for _, v := range s.Defs() {
		q.forget(v)
	}
	maps.Copy(q.least, least)
	if isAhead {
		q.ahead[s.Dst[0]] = ahead
	}
	if known {
		q.truth[s.Dst[0]] = truth
	}
	if test != nil && !slices.Contains(test.Uses(), s.Dst[0]) {
		q.tests[s.Dst[0]] = test
	}
}

// noteIndex holds a value to the length of what it indexes, since the statement would panic otherwise.
func (p *prover) noteIndex(q *path, s *ir.Stmt) {
	var root, index ir.Value
	switch {
	case s.Op == ir.Index, s.Op == ir.Slice && ir.IsString(s.Args[0].Type()):
		root, index = s.Args[0], s.Args[1]
	case s.Place != nil && s.Place.Kind == ir.Elem:
		root, index = s.Place.Root, s.Place.Index
	}
	if _, isAhead := q.aheadOf(index); isAhead && p.direction <= falls && (p.direction == falls || p.invariant(root)) {
		q.limits = []ir.Value{root} // It is a better limit than any number.
	}
}

// advance returns how far ahead the first result of s is.
func (p *prover) advance(q *path, s *ir.Stmt) (int, bool) {
	if len(s.Args) == 0 || len(s.Dst) == 0 {
		return 0, false
	}
	x, isAhead := q.aheadOf(s.Args[0])
	switch {
	case s.Op == ir.Copy:
		return x, isAhead
	case s.Op == ir.Slice && p.direction == shortens && isAhead:
		return p.shortened(q, s, x)
	case s.Op != ir.Binary || p.direction == shortens:
		return 0, false
	}
	other := s.Args[1]
	if !isAhead && s.Tok == token.ADD {
		x, isAhead = q.aheadOf(other)
		other = s.Args[0]
	}
	by, known := q.leastOf(other)
	n, constant := ir.IntOf(other)
	switch {
	case !isAhead:
	case p.direction == divides:
		positive, _ := q.leastOf(s.Args[0])
		return 1, constant && positive == 1 && (s.Tok == token.QUO && n >= 2 || s.Tok == token.SHR && n >= 1)
	case !ir.IsWide(s.Dst[0].Typ) && n != 1: // A longer step could jump the limit and wrap round.
	case p.direction == rises && s.Tok == token.ADD, p.direction == falls && s.Tok == token.SUB:
		return min(x+by, 1), known && x+by >= 0
	}
	return 0, false
}

// shortened returns how far ahead a part of a string or slice is, given that of the whole.
func (p *prover) shortened(q *path, s *ir.Stmt, whole int) (int, bool) {
	low, high := s.Args[1], s.Args[2]
	if n, _ := q.leastOf(low); low != nil && n == 1 {
		whole = 1
	}
	if def := p.Flow.Def(high); def != nil && def.Op == ir.Binary && def.Tok == token.SUB && p.isLength(def.Args[0], s.Args[0]) {
		if n, known := q.leastOf(def.Args[1]); known && n >= 0 {
			return max(whole, n), true
		}
	}
	return whole, high == nil || ir.IsString(s.Args[0].Type()) // A slice can be made longer.
}

// isLength reports whether n is the length that v has had since the turn began, or since it was last set.
func (p *prover) isLength(n, v ir.Value) bool {
	def := p.Flow.Def(n)
	return def != nil && def.IsBuiltin("len") && def.Args[0] == v && n.(*ir.Var).Object == nil
}

// lowerBound returns a bound on result i of s.
func (p *prover) lowerBound(q *path, s *ir.Stmt, i int) (int, bool) {
	switch spec := library.Of(s); {
	case !ir.Is(s.Dst[i].Typ, types.IsInteger):
	case s.Op == ir.Copy, s.Op == ir.Convert && ir.IsWide(s.Dst[0].Typ) && (ir.IsWide(s.Args[0].Type()) || isSmall(s.Args[0].Type())):
		return q.leastOf(s.Args[0])
	case s.IsBuiltin("len", "cap", "copy"):
		return 0, true
	case s.Op == ir.Binary && s.Tok == token.ADD:
		x, xKnown := q.leastOf(s.Args[0])
		y, yKnown := q.leastOf(s.Args[1])
		return x + y, xKnown && yKnown && x+y >= -1
	case spec.Is(library.Advances) && i == 1:
		if p.isNonEmpty(q, s.Args[0]) {
			return 1, true
		}
		return 0, true
	case spec.Is(library.Modest) && i == 0 && s.Dst[0].Typ == types.Typ[types.Int]: // a count, or a position or -1
		return -1, true
	}
	return 0, false
}

// isNonEmpty reports whether v is the measure, tested in this turn, or what lies between the measure and its limit.
func (p *prover) isNonEmpty(q *path, v ir.Value) bool {
	if len(q.limits) != 1 {
		return false
	}
	if p.direction == shortens {
		return v == ir.Value(p.measure) && q.ahead[p.measure] == 0 && q.limits[0] == v
	}
	def := p.Flow.Def(v)
	return p.direction == rises && def != nil && def.Op == ir.Slice && def.Args[1] == ir.Value(p.measure) && def.Args[2] == nil &&
		q.ahead[p.measure] == 0 && (q.limits[0] == def.Args[0] || p.isLength(q.limits[0], def.Args[0]))
}

var negated = map[token.Token]token.Token{
	token.LSS: token.GEQ, token.GEQ: token.LSS, token.GTR: token.LEQ, token.LEQ: token.GTR, token.EQL: token.NEQ, token.NEQ: token.EQL,
}

// assume returns the path on which a condition has the given outcome, or nil if there is none.
func (p *prover) assume(q *path, cond ir.Value, outcome bool) *path {
	v, _ := cond.(*ir.Var)
	if truth, known := q.truth[v]; known && truth != outcome {
		return nil
	}
	if test := q.tests[v]; test != nil {
		op := test.Tok
		if !outcome {
			op = negated[op]
		}
		p.compare(q, test.Args[0], op, test.Args[1])
		p.compare(q, test.Args[1], cmp.Or(mirrored[op], op), test.Args[0])
	}
	if v != nil {
		q.truth[v] = outcome
	}
	return q
}

// compare learns what it can about x from `x op y`.
func (p *prover) compare(q *path, x ir.Value, op token.Token, y ir.Value) {
	v, ok := x.(*ir.Var)
	if !ok {
		return
	}
	had, known := q.leastOf(v)
	bound, bounds := q.leastOf(y)
	n, constant := ir.IntOf(y)
	switch {
	case op == token.GTR && bounds:
		q.least[v] = min(bound+1, 1)
	case op == token.GEQ && bounds && (!known || bound > had):
		q.least[v] = bound
	case op == token.NEQ && constant && known && n == int64(had) && had < 1:
		q.least[v] = had + 1
	}
	if p.direction == shortens {
		text, isText := ir.StringOf(y)
		if positive, _ := q.leastOf(v); positive == 1 && p.isLength(v, p.measure) || v == p.measure && op == token.NEQ && isText && text == "" {
			q.limits = []ir.Value{p.measure}
		}
		return
	}
	// A test that lets the limit itself pass never fails if that is the last value of the type.
	strict, loose := token.LSS, token.LEQ
	if p.direction == falls {
		strict, loose = token.GTR, token.GEQ
	}
	if _, isAhead := q.aheadOf(v); isAhead && len(q.limits) == 0 && (op == strict || op == loose && ir.IsWide(v.Typ)) && p.invariant(y) {
		q.limits = []ir.Value{y}
	}
}

// invariant reports whether v has one value in all the turns of the loop.
func (p *prover) invariant(v ir.Value) bool {
	return unchanging(p.Flow, p.loop, v, func(read *ir.Stmt) bool {
		own := p.effects(read)
		if read.Op == ir.Call && (own.World || len(own.Writes) > 0 || p.site(read).CallsParam()) {
			return false
		}
		return !ir.Any(p.loop.Body, func(s *ir.Stmt) bool {
			return len(own.Reads) > 0 && (p.site(s).CallsParam() || p.Frame.Analysis.Overlaps(own.Reads, p.effects(s).Writes))
		})
	})
}
