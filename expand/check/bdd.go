package check

// A formula is a boolean function of unknowns, as a reduced ordered binary decision diagram.
// Two formulas of one table mean the same just when they are equal.
type formula int32

const (
	never formula = iota
	always
)

// maxChoices bounds the work on one stage's formulas. The paths through structured code need a few for each branch.
const maxChoices = 500_000

// A decision tests an unknown. Later unknowns are tested first, so narrowing a formula by a new one takes one step.
type decision struct {
	unknown int32 // 0 for a constant
	no, yes formula
}

// A table holds formulas.
type table struct {
	decisions []decision
	index     map[decision]formula
	choices   map[[3]formula]formula
	unknowns  int32
}

func newTable() *table {
	return &table{decisions: make([]decision, 2), index: map[decision]formula{}, choices: map[[3]formula]formula{}}
}

// unknown returns a formula that has nothing to do with any so far.
func (t *table) unknown() formula {
	t.unknowns++
	return t.decide(decision{t.unknowns, never, always})
}

func (t *table) decide(d decision) formula {
	if d.no == d.yes {
		return d.no
	}
	if t.index[d] == never {
		t.index[d], t.decisions = formula(len(t.decisions)), append(t.decisions, d)
	}
	return t.index[d]
}

// choose returns the formula that is yes where test holds, and no elsewhere.
func (t *table) choose(test, yes, no formula) formula {
	if test == always || yes == no {
		return yes
	} else if test == never {
		return no
	}
	key := [3]formula{test, yes, no}
	if f, known := t.choices[key]; known {
		return f
	} else if len(t.choices) > maxChoices {
		tooLarge()
	}
	top := max(t.decisions[test].unknown, t.decisions[yes].unknown, t.decisions[no].unknown)
	var without, with [3]formula
	for i, f := range key {
		if without[i], with[i] = f, f; t.decisions[f].unknown == top {
			without[i], with[i] = t.decisions[f].no, t.decisions[f].yes
		}
	}
	t.choices[key] = t.decide(decision{top, t.choose(without[0], without[1], without[2]), t.choose(with[0], with[1], with[2])})
	return t.choices[key]
}

func (t *table) not(f formula) formula       { return t.choose(f, never, always) }
func (t *table) and(f, g formula) formula    { return t.choose(f, g, never) }
func (t *table) or(f, g formula) formula     { return t.choose(f, always, g) }
func (t *table) unless(f, g formula) formula { return t.choose(g, never, f) }
