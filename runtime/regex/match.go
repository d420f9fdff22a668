package regex

import (
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// An outcome is what a search has come to.
type outcome uint8

const (
	absent outcome = iota
	found
	unknown // the library must be asked
)

// A choice is something to go back to if the rest of a match fails. Its node says what:
//
//	opChoose   try the other branch, at pos
//	opGreedy   end the run before pos, but not before bound
//	opLazy     take the character at pos
//	opSave     put pos back in the slot
type choice struct {
	*node
	pos, bound int
}

const (
	maxChoices = 2048
	// restingCalls makes the work that is wasted on a pattern which always passes its bound a small share of the whole.
	restingCalls = 64
)

// budget returns the steps and bytes that all the searches of one call may take.
func (p *plan) budget(s string) int { return p.allowed * (min(len(s), 1<<30/p.allowed) + 8) }

// search looks for the first match that starts at from or later. It sets as many slots as there are, which is none, two
// or all, and returns what is left of the work. Every position that it visits is one at which the library would decode.
func (p *plan) search(s string, from int, slots []int, work int) (outcome, int) {
	var room [20]choice
	choices := room[:0]
	for start := from; ; {
		switch {
		case p.anchored:
			if start > 0 {
				return absent, work
			}
		case p.prefix != "":
			i := strings.Index(s[start:], p.prefix)
			if start += i; i < 0 {
				return absent, work
			}
		case p.opens != nil:
			for opens := p.opens; uint(start) < uint(len(s)) && !opens[s[start]]; {
				start++
			}
			if start == len(s) {
				return absent, work
			}
		}
		for i := range slots {
			slots[i] = -1
		}
		n, pos := p.start, start
	step:
		for ; ; n = n.next {
			work--
			switch n.op {
			case opAccept:
				if len(slots) > 1 {
					slots[0], slots[1] = start, pos
				}
				return found, work
			case opLiteral:
				rest, text := s[pos:], n.text
				if len(rest) < len(text) {
					break step
				}
				for i := range len(text) {
					if rest[i] != text[i] {
						break step
					}
				}
				pos += len(text)
			case opOne:
				size := n.class.one(s[pos:])
				if pos += size; size == 0 {
					break step
				}
			case opCount:
				if len(s)-pos < n.min {
					break step
				}
				for end := pos + n.min; pos < end; pos++ {
					if !n.class.bytes[s[pos]] {
						break step
					}
				}
			case opGreedy:
				begin, c := pos, n.class
				if c.stop >= 0 || c.wide != nil {
					pos += c.run(s[pos:])
				} else {
					for uint(pos) < uint(len(s)) && c.bytes[s[pos]] {
						pos++
					}
				}
				if work -= pos - begin; pos-begin < n.min {
					break step
				}
				if n.givesBack && pos-begin > n.min {
					choices = append(choices, choice{n, pos, begin + n.min})
				}
			case opLazy:
				begin := pos
				for !n.next.first.admits(s, pos) {
					size := n.class.one(s[pos:])
					if pos += size; size == 0 {
						work -= pos - begin
						break step
					}
				}
				work -= pos - begin
				choices = append(choices, choice{node: n, pos: pos})
			case opSave:
				if uint(n.slot) < uint(len(slots)) {
					if len(choices) > 0 {
						choices = append(choices, choice{node: n, pos: slots[n.slot]})
					}
					slots[n.slot] = pos
				}
			case opAssert:
				if n.empty&^context(s, pos) != 0 {
					break step
				}
			case opChoose:
				for n.op == opChoose {
					if work--; !n.next.first.admits(s, pos) {
						n = n.other
						continue
					}
					if n.other.first.admits(s, pos) {
						choices = append(choices, choice{node: n, pos: pos})
					}
					n = n.next
				}
				if len(choices) > maxChoices { // Every loop but a run passes here.
					return p.giveUp()
				}
				goto step
			default:
				break step
			}
		}

		if work < 0 {
			return p.giveUp()
		}
		for ; len(choices) > 0; choices = choices[:len(choices)-1] {
			c := &choices[len(choices)-1]
			switch n, pos = c.node, c.pos; n.op {
			case opChoose:
				n, choices = n.other, choices[:len(choices)-1]
				goto step
			case opGreedy:
				pos = back(s, pos, c.bound, &n.next.first)
				if work -= c.pos - max(pos, c.bound); pos >= c.bound {
					n, c.pos = n.next, pos
					goto step
				}
			case opLazy:
				if size := n.class.one(s[pos:]); size > 0 {
					pos, choices = pos+size, choices[:len(choices)-1]
					goto step
				}
			case opSave:
				slots[n.slot] = pos
			}
		}

		if start == len(s) || p.anchored {
			return absent, work
		}
		// A match that starts later in the leading run can go on only from places that have just been tried.
		size := 0
		if p.leading != nil {
			size = p.leading.class.run(s[start:])
		}
		if size == 0 {
			_, size = utf8.DecodeRuneInString(s[start:])
		}
		start += size
	}
}

func (p *plan) giveUp() (outcome, int) {
	p.resting.Store(restingCalls)
	return unknown, 0
}

// back returns the last place before pos at which one of next stands, or less than bound if none has from there on.
func back(s string, pos, bound int, next *byteSet) int {
	for pos > bound {
		if s[pos-1] < utf8.RuneSelf {
			pos--
		} else {
			_, size := utf8.DecodeLastRuneInString(s[:pos])
			pos -= size
		}
		if next.admits(s, pos) {
			return pos
		}
	}
	return -1
}

// one returns the length of the first character of s if that is in the class, and otherwise 0.
func (c *class) one(s string) int {
	if s != "" && s[0] < utf8.RuneSelf && c.bytes[s[0]] {
		return 1
	}
	return c.oneWide(s)
}

func (c *class) oneWide(s string) int {
	if s == "" || s[0] < utf8.RuneSelf {
		return 0
	}
	if r, size := utf8.DecodeRuneInString(s); c.bytes[s[0]] || c.wide != nil && c.wide.MatchRune(r) {
		return size
	}
	return 0
}

// run returns the length of the characters of the class that s starts with.
func (c *class) run(s string) int {
	if c.stop >= 0 {
		return int(min(uint(strings.IndexByte(s, byte(c.stop))), uint(len(s))))
	}
	for n := 0; ; {
		for uint(n) < uint(len(s)) && c.bytes[s[n]] {
			n++
		}
		size := c.oneWide(s[n:])
		if n += size; size == 0 {
			return n
		}
	}
}

// context returns the conditions that hold at s[pos]. They ask only about ASCII, so bytes can stand for characters.
func context(s string, pos int) syntax.EmptyOp {
	before, after := rune(-1), rune(-1)
	if pos > 0 {
		before = rune(s[pos-1])
	}
	if pos < len(s) {
		after = rune(s[pos])
	}
	return syntax.EmptyOpContext(before, after)
}

// first appends the slots of the first match to room, which is empty: those of its groups too, if that is asked.
func (p *plan) first(s string, groups bool, room []int) ([]int, outcome) {
	if p == nil {
		return nil, unknown
	}
	room = append(room, make([]int, p.width(groups))...)
	result, _ := p.search(s, 0, room, p.budget(s))
	return room, result
}

func (p *plan) width(groups bool) int {
	if groups {
		return p.slots
	}
	return 2
}

// all is first for up to limit successive matches, or for all if that is negative. It reports whether it knows them.
// An empty match does not count where the match before it has ended.
func (p *plan) all(s string, limit int, groups bool, room []int) ([]int, bool) {
	if p == nil {
		return nil, false
	}
	width, work, ended := p.width(groups), p.budget(s), -1
	for pos := 0; limit != 0 && pos <= len(s); {
		n := len(room)
		room = append(room, make([]int, width)...)
		var result outcome
		if result, work = p.search(s, pos, room[n:], work); result != found {
			return room[:n], result == absent
		}
		from, to := room[n], room[n+1]
		if pos = to; from == to {
			_, size := utf8.DecodeRuneInString(s[to:])
			pos += max(size, 1)
		}
		if to == ended {
			room = room[:n]
		} else {
			limit, ended = limit-1, to
		}
	}
	return room, true
}
