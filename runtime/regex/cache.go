// Package regex takes a compiled *regexp.Regexp and a text, and gives the results of the library's methods faster.
// Each function has the name of a method, and takes its receiver first.
//
// It makes a plan from the library's own compiled program, so flags and syntax need no second parser. The plan is run
// by backtracking, which tries alternatives in the order that defines the leftmost-first match. Backtracking alone can
// take exponential time, so the work has a bound that is linear in the text, past which the library is called instead.
// The library is also called for leftmost-longest patterns, and for loops whose body can match nothing.
package regex

import (
	"math/rand/v2"
	"reflect"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
)

// The places of two private fields. They are read on each call, since Longest and UnmarshalText change a Regexp.
var (
	progAt, hasProg       = offsetOf[*syntax.Prog]("prog")
	longestAt, hasLongest = offsetOf[bool]("longest")
)

func offsetOf[T any](name string) (uintptr, bool) {
	f, ok := reflect.TypeFor[regexp.Regexp]().FieldByName(name)
	return f.Offset, ok && f.Type == reflect.TypeFor[T]()
}

// plans is indexed by a hash of a program's address. A plan keeps its program alive, so no other can get that address.
var plans [1 << planBits]atomic.Pointer[plan]

const planBits = 10

// A plan costs as much as some hundreds of matches. So a pattern that has none gets one by lot, on average after so many
// calls: one that is compiled for a single row seldom does, and nor do those that would drive each other out.
const (
	callsToEnter   = 64
	callsToReplace = 8192
)

// planOf returns the plan by which to match re, or nil if the library is to do that.
func planOf(re *regexp.Regexp) *plan {
	if !imitate.Allowed || !hasProg || !hasLongest || re == nil || *(*bool)(unsafe.Add(unsafe.Pointer(re), longestAt)) {
		return nil
	}
	prog := progOf(re)
	i := slotOf(prog)
	p := plans[i].Load()
	if p == nil || p.prog != prog {
		if p = plans[i^1].Load(); p == nil || p.prog != prog {
			admit(re, i)
			return nil
		}
	}
	if p.start == nil || p.resting.Load() > 0 && p.resting.Add(-1) >= 0 {
		return nil
	}
	return p
}

func progOf(re *regexp.Regexp) *syntax.Prog {
	return *(**syntax.Prog)(unsafe.Add(unsafe.Pointer(re), progAt))
}

func slotOf(prog *syntax.Prog) uint64 {
	return uint64(uintptr(unsafe.Pointer(prog))) * 0x9e3779b97f4a7c15 >> (64 - planBits)
}

func admit(re *regexp.Regexp, i uint64) {
	lot, odds := rand.Uint64(), uint64(callsToEnter)
	if plans[i].Load() != nil {
		if i ^= 1; plans[i].Load() != nil {
			i, odds = i^lot>>63, callsToReplace
		}
	}
	if lot&(odds-1) == 0 && progOf(re) != nil {
		plans[i].Store(newPlan(progOf(re), re.NumSubexp()))
	}
}

// A Patterns remembers the few patterns that one call in a script compiles. The zero value is ready, and any number of
// goroutines may use it. What it returns is shared, so the script must do nothing with that but match.
type Patterns struct{ latest atomic.Pointer[compiled] }

type compiled struct {
	pattern string
	re      *regexp.Regexp
	older   *compiled
	count   int // of this one and the older ones
}

// maxPatterns bounds the search in a Patterns. A call that has more makes them from its data.
const maxPatterns = 16

// Compile is [regexp.Compile].
func (ps *Patterns) Compile(pattern string) (*regexp.Regexp, error) {
	latest := ps.latest.Load()
	for c := latest; c != nil; c = c.older {
		if c.pattern == pattern {
			return c.re, nil
		}
	}
	if !imitate.Allowed || latest != nil && latest.count == maxPatterns {
		return regexp.Compile(pattern)
	}
	pattern = strings.Clone(pattern) // It may be a view of a chunk.
	re, err := regexp.Compile(pattern)
	if err == nil {
		c := &compiled{pattern, re, latest, 1}
		if latest != nil {
			c.count += latest.count
		}
		ps.latest.CompareAndSwap(latest, c) // The loser of a race compiles its pattern again.
	}
	return re, err
}

// MustCompile is [regexp.MustCompile].
func (ps *Patterns) MustCompile(pattern string) *regexp.Regexp {
	if re, err := ps.Compile(pattern); err == nil {
		return re
	}
	return regexp.MustCompile(pattern)
}

// MatchString is [regexp.MatchString].
func (ps *Patterns) MatchString(pattern, s string) (bool, error) {
	re, err := ps.Compile(pattern)
	return err == nil && MatchString(re, s), err
}

// Match is [regexp.Match].
func (ps *Patterns) Match(pattern string, b []byte) (bool, error) {
	re, err := ps.Compile(pattern)
	return err == nil && Match(re, b), err
}
