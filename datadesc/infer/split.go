package infer

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/runtime/table"
)

// A candidate is a column that may split the files. Remembering values costs more
// than all else that is done with them, so the first rows of a few files weed
// out most columns beforehand.
type candidate struct {
	owners  map[string]string // each value's file
	rows    int
	refuted atomic.Bool // a value is in two files, or there are too many to remember
}

const mostOwners, mostCandidates = 200_000, 4

var errEnough = errors.New("one block is enough")

// findCandidates returns the columns whose first values differ from file to file.
func (d *draft) findCandidates() map[string]*candidate {
	if len(d.files) < 2 {
		return nil
	}
	columns := slices.DeleteFunc(slices.Clone(d.columns), func(c *column) bool { return c.absent || c.name == "" })
	found := map[string]*candidate{}
	var order []string
	for _, at := range slices.Compact([]int{0, 1, len(d.files) - 1}) {
		s := d.reader([]string{d.files[at].path}, columns, func(string) bool { return true })
		summarise := s.Convert
		s.Convert = func(block *table.Block, rows []*summary) {
			summarise(block, rows)
			for name, values := range d.tracked(rows[0], columns) {
				if found[name] == nil {
					found[name], order = &candidate{owners: map[string]string{}}, append(order, name)
				}
				if found[name].claim(values, rows[0].path); values.signs&point != 0 {
					found[name].refuted.Store(true)
				}
			}
			block.Check(0, 0, errEnough)
		}
		if len(columns) > 0 {
			_, _ = s.LoadPlainly() // Reading everything will report any fault.
		}
	}
	order = slices.DeleteFunc(order, func(name string) bool { return found[name].refuted.Load() })
	slices.SortStableFunc(order, func(a, b string) int { return cmp.Compare(len(found[a].owners), len(found[b].owners)) })
	candidates := map[string]*candidate{}
	for _, name := range order[:min(len(order), mostCandidates)] {
		candidates[name] = &candidate{owners: map[string]string{}}
	}
	return candidates
}

// tracked yields the columns of a summary that have noted their values.
func (d *draft) tracked(s *summary, columns []*column) iter.Seq2[string, *shape] {
	return func(yield func(string, *shape) bool) {
		for i, c := range columns {
			if found := &s.shapes[i]; found.texts != nil && !yield(c.name, found) {
				return
			}
		}
		if d.format == datadesc.JSONL {
			for _, m := range s.shapes[0].members {
				if m.texts != nil && !yield(m.name, &m.shape) {
					return
				}
			}
		}
	}
}

func (c *candidate) claim(s *shape, path string) {
	c.rows += s.count
	for _, value := range s.texts {
		if c.refuted.Load() {
			return
		}
		unique := len(c.owners) > mostOwners/10 && 10*len(c.owners) > 9*c.rows // as identifiers are
		if owner, ok := c.owners[value]; ok && owner != path || len(c.owners) > mostOwners || unique {
			c.refuted.Store(true)
		} else if !ok {
			c.owners[value] = path
		}
	}
}

// chooseSplit takes the coarsest column whose values repeat, but never in two files.
// Its texts must differ only where its values do, and none may be missing.
func (d *draft) chooseSplit() {
	fewest := mostOwners
	for _, c := range d.columns {
		candidate := d.candidates[c.name]
		if candidate == nil || candidate.refuted.Load() || c.absent || c.null || c.empty || c.missing != nil || c.partition {
			continue
		}
		files := map[string]bool{}
		for _, path := range candidate.owners {
			files[path] = true
		}
		exact := c.typ == datadesc.String || c.typ == datadesc.Int && c.signs&(plus|comma|point) == 0 || c.typ == datadesc.Time && !c.times.shifted
		if values := len(candidate.owners); exact && len(files) > 1 && 2*values <= c.count && values < fewest {
			d.splitBy, fewest = c, values
		}
	}
}
