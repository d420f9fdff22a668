package infer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/runtime/table"
)

// A column gathers what the files show, and then holds what was chosen.
type column struct {
	name string
	evidence

	// Until some value turns up in two files, or there are too many to
	// remember, owners has each value's file.
	owners map[string]string
	shared atomic.Bool

	typ     datadesc.Type
	layout  string
	missing []string
	open    string // a question that the files do not answer
}

const maxOwners = 200_000

// A summary is the evidence of one block. It stands in the block's first row,
// so that it counts only if the rows do.
type summary struct {
	path     string
	evidence []evidence
	values   []map[string]bool // nil for a column that cannot split the files
}

// profile reads every row.
func (d *draft) profile() error {
	s := d.source()
	for _, c := range d.columns {
		c.evidence, c.owners = newEvidence(), map[string]string{}
		c.shared.Store(len(d.paths) < 2)
		s.Fields = append(s.Fields, table.Field{Column: c.name, Kind: table.String})
	}
	s.Convert = func(block *table.Block, rows []*summary) { rows[0] = d.summarise(block) }
	return s.Scan(func(rows []*summary) func() {
		var found []*summary
		for _, row := range rows {
			if row != nil {
				found = append(found, row)
			}
		}
		return func() {
			for _, summary := range found {
				for i, c := range d.columns {
					c.merge(&summary.evidence[i])
					c.claim(summary.values[i], summary.path)
				}
			}
		}
	})
}

func (d *draft) summarise(block *table.Block) *summary {
	s := &summary{block.Path(), make([]evidence, len(d.columns)), make([]map[string]bool, len(d.columns))}
	for i, c := range d.columns {
		e := newEvidence()
		if !c.shared.Load() {
			s.values[i] = map[string]bool{}
		}
		previous, isValue := "", false
		for row, cell := range block.Strings(i) {
			if row > 0 && cell == previous {
				if isValue {
					e.values++
				}
				continue
			}
			previous = cell
			if isValue = e.add(previous); s.values[i] == nil {
				continue
			}
			if isValue {
				s.values[i][previous] = true
			} else {
				s.values[i][""] = true
			}
		}
		s.evidence[i] = e
	}
	return s
}

func (c *column) claim(values map[string]bool, path string) {
	if c.shared.Load() {
		return
	}
	for value := range values {
		owner, ok := c.owners[value]
		if ok && owner != path || len(c.owners) > maxOwners {
			c.owners = nil
			c.shared.Store(true)
			return
		}
		if !ok {
			c.owners[strings.Clone(value)] = path
		}
	}
}

func (c *column) isNumber() bool { return c.values > 0 && c.digits && c.spellings != 0 }

func (d *draft) chooseTypes() {
	d.chooseSpelling()
	if d.legacy {
		d.notef("the text is not UTF-8, and the bytes do not say what it is; set encoding in the description")
	}
	for _, c := range d.columns {
		times := chosen(layouts, c.layouts)
		switch {
		case c.values == 0:
			c.typ, c.open = datadesc.String, "it has no values, so its type is unknown"
		case c.isNumber() && c.spellings&d.spelling != 0:
			c.typ = datadesc.Int
			if c.real || c.point && d.spelling != pointGroups || c.comma && d.spelling != commaGroups {
				c.typ = datadesc.Float
			}
		case c.isNumber():
			c.typ, c.open = datadesc.String, `it holds numbers, but the files do not show whether a comma starts the fraction; add decimal: "," or thousands: "," and make it a float`
		case c.boolean:
			c.typ = datadesc.Bool
		case c.iso:
			c.typ = datadesc.Time
		case len(times) == 1, len(times) > 1 && strings.Contains(times[0], "Jan"):
			c.typ, c.layout = datadesc.Time, times[0]
		case len(times) > 1:
			for i, layout := range times {
				times[i] = "{type: time, layout: " + strconv.Quote(layout) + "}"
			}
			c.typ, c.open = datadesc.String, "its dates are ambiguous; choose "+strings.Join(times, " or ")+", and make the field a time.Time"
		default:
			c.typ = datadesc.String
		}
		// Among other text, NA may well be Namibia.
		if c.typ != datadesc.String {
			c.missing = chosen(missingWords, uint64(c.words))
		}
		if c.open != "" {
			d.notef("column %q is left as a string: %s", c.name, c.open)
		}
	}
}

// chooseSpelling takes the one way of writing numbers that suits every column
// of them. If there are two, or none, only plain numbers are converted.
func (d *draft) chooseSpelling() {
	all := anySpelling
	for _, c := range d.columns {
		if c.isNumber() {
			all &= c.spellings
		}
	}
	switch all {
	case commaGroups, pointGroups:
		d.spelling = all
	case decimalComma | pointGroups:
		d.spelling = decimalComma
	default:
		d.spelling = plain
	}
}

// chooseSplit takes the coarsest column whose values repeat, but never in two files.
func (d *draft) chooseSplit() {
	candidates := slices.DeleteFunc(slices.Clone(d.columns), func(c *column) bool {
		files := map[string]bool{}
		for _, path := range c.owners {
			files[path] = true
		}
		return c.shared.Load() || len(files) < 2 || 2*len(c.owners) > c.values || c.typ == datadesc.Float
	})
	if len(candidates) > 0 {
		d.splitBy = slices.MinFunc(candidates, func(a, b *column) int { return cmp.Compare(len(a.owners), len(b.owners)) })
	}
}
