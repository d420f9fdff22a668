package sorts

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A comparator makes one run of the script's, and returns its result.
type comparator func(*run) value

// An outcome is how a term of the left element compares with that of the right one. Two truths can be equal in two ways.
type outcome int

const (
	less outcome = iota
	greater
	equal
	bothTrue
)

func (o outcome) sign() int { return [...]int{less: -1, greater: 1, equal: 0, bothTrue: 0}[o] }

// A leaf is a run that has ended, with the outcomes that it was given, by their terms' text.
type leaf struct {
	given    map[string]outcome
	precedes bool
}

// An order is what is written for a comparator, and what is shown.
type order struct{ code, shown string }

// Each key triples the number of runs, at worst, and each setting doubles it.
const (
	mostRuns     = 4000
	mostSettings = 6
)

// derive returns the keys of a comparator. Settings has the conditions, the same for all elements, that are taken as decided.
func (c *call) derive(compare comparator, settings map[string]bool) order {
	var leaves []leaf
	all := c.newRun(settings) // gathers what the runs have met
	for work, runs := []map[string]outcome{{}}, 0; len(work) > 0; work, runs = work[1:], runs+1 {
		if runs > mostRuns || len(settings) > mostSettings {
			refuse("has too many cases")
		}
		all.given = work[0]
		precedes, open := all.decide(compare)
		switch {
		case open == nil:
			leaves = append(leaves, leaf{work[0], precedes})
		case open.side == fixed:
			c.checkDetached(open)
			yes, no := c.derive(compare, with(settings, open.text, true)), c.derive(compare, with(settings, open.text, false))
			return order{fmt.Sprintf("if %s {\n%s} else {\n%s}\n", open.text, yes.code, no.code), yes.shown + "; or by " + no.shown}
		default:
			outcomes := []outcome{less, greater, equal}
			if ir.Is(open.typ, types.IsBoolean) {
				outcomes = append(outcomes, bothTrue)
			}
			for _, o := range outcomes {
				work = append(work, with(work[0], open.text, o))
			}
		}
	}
	return all.write(leaves)
}

func (c *call) checkDetached(t *term) {
	if c.detached != nil && t.parts[c.detached.variable] {
		refuse("looks at %s as a whole", c.detached.variable)
	}
}

func with[K comparable, V any](m map[K]V, key K, v V) map[K]V {
	next := map[K]V{}
	maps.Copy(next, m)
	next[key] = v
	return next
}

// decides reports whether the key's order alone gives the result in all the leaves, and whether that descends.
// A leaf that never asked about it stands for every outcome.
func decides(key string, leaves []leaf) (ok, descends bool) {
	for _, descends := range []bool{false, true} {
		if !slices.ContainsFunc(leaves, func(l leaf) bool {
			o, asked := l.given[key]
			return !asked || o.sign() != 0 && l.precedes != (o == less != descends)
		}) {
			return true, descends
		}
	}
	return false, false
}

// write finds the keys that explain the leaves. The first is a term that decides wherever it differs. The second does so
// among the leaves where the first is equal, and so on. Where all are equal, neither element may precede.
func (r *run) write(leaves []leaf) order {
	var code strings.Builder
	var shown []string
	evaluated, by := map[string]bool{}, r.names[r.pkg].by
	for _, check := range r.checks {
		if r.detached == nil {
			fmt.Fprintf(&code, "%s.%s(%s)\n", by, check.method, check.text)
		} else if check.method != "Over" || check.text != r.detached.text {
			refuse("looks into %s", check.text)
		}
		maps.Copy(evaluated, check.parts)
	}
	for keys := slices.Clone(r.asked); len(keys) > 0; {
		i := slices.IndexFunc(keys, func(t *term) bool { ok, _ := decides(t.text, leaves); return ok })
		if i < 0 {
			refuse("is not an order by one key after another")
		}
		key := keys[i]
		r.checkDetached(key)
		_, descends := decides(key.text, leaves)
		keys, leaves = slices.Delete(keys, i, i+1), slices.DeleteFunc(leaves, func(l leaf) bool { return l.given[key.text].sign() != 0 })
		manner, label := r.runtime("Up"), key.shown()
		if descends {
			manner, label = r.runtime("Down"), label+" descending"
		}
		if key.costly {
			manner += "|" + r.runtime("Kept")
		}
		if r.subtracted[key.text] {
			manner += "|" + r.runtime("Subtracted")
		}
		method, result := kindOf(key.typ)
		text := bare(key.text)
		if !types.Identical(key.typ, result) {
			text = r.spell(result) + "(" + text + ")"
		}
		fmt.Fprintf(&code, "%s.%s(%s, func(%s *%s) %s { return %s })\n", by, method, manner, r.names[r.pkg].element, r.spell(r.elem), r.spell(result),
			strings.ReplaceAll(text, pointer, r.names[r.pkg].element))
		maps.Copy(evaluated, key.parts)
		shown = append(shown, label)
	}
	if len(shown) == 0 || slices.ContainsFunc(leaves, func(l leaf) bool { return l.precedes }) {
		refuse("is not a strict order: it puts an element before its equal, or compares nothing")
	}
	for _, t := range r.risky {
		if !evaluated[t.text] {
			refuse("computes %s, which may panic and is no key", t.shown())
		}
	}
	return order{code.String(), strings.Join(shown, ", then ")}
}

// kindOf returns the method that takes a key of type t, and the type in which it does. That is nil if there is none.
func kindOf(t types.Type) (method string, as types.Type) {
	switch {
	case library.Time.IsType(t):
		return "Time", t
	case ir.IsString(t):
		return "String", types.Typ[types.String]
	case ir.Is(t, types.IsBoolean):
		return "Bool", types.Typ[types.Bool]
	case ir.Is(t, types.IsFloat):
		return "Float", types.Typ[types.Float64]
	case ir.Is(t, types.IsUnsigned):
		return "Uint", types.Typ[types.Uint64]
	case ir.Is(t, types.IsInteger):
		return "Int", types.Typ[types.Int64]
	}
	return "", nil
}
