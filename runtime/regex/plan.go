package regex

import (
	"regexp/syntax"
	"slices"
	"sync/atomic"
	"unicode"
	"unicode/utf8"
)

// A plan is a program in larger steps, each of which knows the bytes with which what follows it can start.
//
//	(\d+)-x        save 2, run of digits, save 3, "-x", accept
//
// Here "-" is no digit, so the run never gives back what it has taken, and nothing is kept for backtracking.
type plan struct {
	prog  *syntax.Prog
	start *node // nil if the library is to run the program
	slots int   // two for the match, and two for each group

	anchored bool       // a match can start only at the start of the text
	prefix   string     // with which every match starts
	opens    *[256]bool // the bytes with which a match can start; nil if it can be empty
	leading  *node      // the unbounded run with which every match starts, or nil
	allowed  int        // the work for each byte of a text

	resting atomic.Int32 // how many calls go straight to the library, because one has passed its bound
}

type op uint8

const (
	opFail    op = iota
	opAccept     // the match ends here
	opLiteral    // text
	opOne        // one character of class
	opCount      // exactly min characters of class, which has only ASCII
	opGreedy     // at least min bytes of class, as many as can be
	opLazy       // as few characters of class as can be
	opSave       // the position, in slot
	opAssert     // the conditions in empty
	opChoose     // next, or else other
)

type node struct {
	op          op
	givesBack   bool // a shorter run than the longest may be followed by next
	empty       syntax.EmptyOp
	slot, min   int
	text        string
	class       *class
	next, other *node
	first       byteSet // what can stand where this step starts, if it is to lead to a match
}

// A byteSet holds bytes, and the end of the text.
type byteSet [5]uint64

const endOfText = 256

var everything = byteSet{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0), 1}

func (s *byteSet) add(c int)      { s[c>>6] |= 1 << (c & 63) }
func (s *byteSet) has(c int) bool { return s[c>>6]&(1<<(c&63)) != 0 }

// admits reports whether the set has what stands at text[i].
func (s *byteSet) admits(text string, i int) bool {
	if uint(i) < uint(len(text)) {
		return s[text[i]>>6]&(1<<(text[i]&63)) != 0
	}
	return s[4] != 0
}

func (s byteSet) or(t byteSet) byteSet {
	for i := range s {
		s[i] |= t[i]
	}
	return s
}

func (s byteSet) and(t byteSet) byteSet {
	for i := range s {
		s[i] &= t[i]
	}
	return s
}

// A class is a set of characters.
type class struct {
	// bytes has those that a run can take without decoding: the class's ASCII and, if it has every other character,
	// all other bytes. Bad UTF-8 counts as U+FFFD.
	bytes [256]bool
	wide  *syntax.Inst // decides the other characters, if the class has only some
	stop  int          // the one byte that ends a run, or -1
	first byteSet
}

func (c *class) onlyASCII() bool { return c.wide == nil && !c.bytes[utf8.RuneSelf] }

// Larger programs are left to the library.
const (
	maxInstructions = 4000
	maxLiteral      = 64
)

type planner struct {
	*syntax.Prog
	nodes   []*node // by instruction
	classes []*class
	sources []*syntax.Inst // of the classes
	visits  map[*node]visit
	refused bool
}

type visit uint8

const (
	entered visit = 1 + iota
	left
)

func newPlan(prog *syntax.Prog, groups int) *plan {
	p := &plan{prog: prog, slots: prog.NumCap}
	// The counts differ if a group was simplified away, as in (a){0}.
	if len(prog.Inst) > maxInstructions || prog.NumCap != 2+2*groups {
		return p
	}
	b := &planner{Prog: prog, nodes: make([]*node, len(prog.Inst)), visits: map[*node]visit{}}
	start := b.node(uint32(prog.Start))
	for _, n := range b.nodes {
		if n != nil {
			b.findFirst(n)
		}
	}
	if b.refused {
		return p
	}
	for _, n := range b.nodes {
		if n != nil && n.op == opGreedy {
			n.givesBack = n.class.first.and(n.next.first) != byteSet{}
		}
	}
	p.start, p.allowed = start, 16+len(b.visits)/2
	if !start.first.has(endOfText) {
		p.opens = new([256]bool)
		for c := range p.opens {
			p.opens[c] = start.first.has(c)
		}
	}
	n, asserts := start, false
	for ; n.op == opSave || n.op == opAssert; n = n.next {
		p.anchored, asserts = p.anchored || n.empty&syntax.EmptyBeginText != 0, asserts || n.op == opAssert
	}
	if n.op == opLiteral {
		p.prefix = n.text
	} else if (n.op == opGreedy || n.op == opLazy) && !asserts {
		p.leading = n
	}
	return p
}

// node returns the step that starts at an instruction.
func (b *planner) node(pc uint32) *node {
	for b.Inst[pc].Op == syntax.InstNop {
		pc = b.Inst[pc].Out
	}
	if b.nodes[pc] != nil {
		return b.nodes[pc]
	}
	n, in := new(node), &b.Inst[pc]
	b.nodes[pc] = n
	next := in.Out
	switch {
	case in.Op == syntax.InstFail:
		return n
	case in.Op == syntax.InstMatch:
		n.op = opAccept
		return n
	case in.Op == syntax.InstCapture:
		n.op, n.slot = opSave, int(in.Arg)
	case in.Op == syntax.InstEmptyWidth:
		n.op, n.empty = opAssert, syntax.EmptyOp(in.Arg)
	case in.Op == syntax.InstAlt && b.loopsBack(in.Out, pc):
		n.op, n.class, next = opGreedy, b.class(in.Out), in.Arg
	case in.Op == syntax.InstAlt && b.loopsBack(in.Arg, pc):
		n.op, n.class = opLazy, b.class(in.Arg)
	case in.Op == syntax.InstAlt:
		n.op = opChoose
		n.other = b.node(in.Arg)
	case b.isLiteral(pc):
		n.op = opLiteral
		for next = pc; b.isLiteral(next) && len(n.text) < maxLiteral; next = b.Inst[next].Out {
			n.text += string(b.Inst[next].Rune[0])
		}
	case takesCharacter(in):
		next = b.repeat(n, pc)
	default:
		b.refused = true
		return n
	}
	n.next = b.node(next)
	return n
}

// repeat makes n take the character at pc, with any more of its class that follow. It returns the next instruction.
func (b *planner) repeat(n *node, pc uint32) uint32 {
	n.op, n.class, n.min = opOne, b.class(pc), 1
	next := b.Inst[pc].Out
	if n.class.onlyASCII() {
		for n.op = opCount; takesCharacter(&b.Inst[next]) && b.class(next) == n.class; next = b.Inst[next].Out {
			n.min++
		}
	}
	if loop := &b.Inst[next]; loop.Op == syntax.InstAlt && b.loopsBack(loop.Out, next) && b.class(loop.Out) == n.class {
		n.op, next = opGreedy, loop.Arg
	}
	return next
}

func takesCharacter(in *syntax.Inst) bool {
	return in.Op == syntax.InstRune || in.Op == syntax.InstRune1 || in.Op == syntax.InstRuneAny || in.Op == syntax.InstRuneAnyNotNL
}

// loopsBack reports whether the instruction body takes one character and goes to head.
func (b *planner) loopsBack(body, head uint32) bool {
	return takesCharacter(&b.Inst[body]) && b.Inst[body].Out == head
}

// isLiteral reports whether an instruction matches just one string of bytes. U+FFFD matches bad UTF-8 too.
func (b *planner) isLiteral(pc uint32) bool {
	in := &b.Inst[pc]
	if in.Op != syntax.InstRune1 {
		return false
	}
	// The library looks for half a surrogate pair as if it were U+FFFD, but only in a prefix.
	b.refused = b.refused || !utf8.ValidRune(in.Rune[0])
	return in.Rune[0] != utf8.RuneError
}

func (b *planner) class(pc uint32) *class {
	in := &b.Inst[pc]
	if i := slices.IndexFunc(b.sources, func(s *syntax.Inst) bool { return s.Arg == in.Arg && slices.Equal(s.Rune, in.Rune) }); i >= 0 {
		return b.classes[i]
	}
	some, all := false, false // of the characters past ASCII
	if n := len(in.Rune); n == 1 {
		r := in.Rune[0]
		some = r >= utf8.RuneSelf
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) { // K is also the sign for kelvin.
			some = some || other >= utf8.RuneSelf && in.MatchRune(other)
		}
	} else if n > 1 {
		some, all = in.Rune[n-1] >= utf8.RuneSelf, in.Rune[n-2] <= utf8.RuneSelf && in.Rune[n-1] == unicode.MaxRune
	}
	c, missing := &class{stop: -1}, 0
	if some && !all {
		c.wide = in
	}
	for i := range c.bytes {
		if c.bytes[i] = i < utf8.RuneSelf && in.MatchRune(rune(i)) || i >= utf8.RuneSelf && all; !c.bytes[i] {
			c.stop, missing = i, missing+1
		}
		if c.bytes[i] || i >= utf8.RuneSelf && some {
			c.first.add(i)
		}
	}
	if missing != 1 {
		c.stop = -1
	}
	b.classes, b.sources = append(b.classes, c), append(b.sources, in)
	return c
}

// findFirst sets n.first. It follows only the steps that may take nothing, so if it comes back to one, a loop can turn
// without taking a character. What the library then captures depends on the states that it has visited.
func (b *planner) findFirst(n *node) byteSet {
	if b.visits[n] != 0 {
		b.refused = b.refused || b.visits[n] == entered
		return n.first
	}
	b.visits[n] = entered
	switch n.op {
	case opAccept:
		n.first = everything
	case opLiteral:
		n.first.add(int(n.text[0]))
	case opOne, opCount, opGreedy, opLazy:
		if n.first = n.class.first; n.min == 0 {
			n.first = n.first.or(b.findFirst(n.next))
		}
	case opSave, opAssert:
		n.first = b.findFirst(n.next)
		if n.empty&syntax.EmptyEndText != 0 {
			n.first = n.first.and(byteSet{4: 1})
		} else if n.empty&syntax.EmptyEndLine != 0 {
			n.first = n.first.and(byteSet{0: 1 << '\n', 4: 1})
		}
	case opChoose:
		n.first = b.findFirst(n.next).or(b.findFirst(n.other))
	}
	b.visits[n] = left
	return n.first
}
