package table

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/makeparallel/makeparallel/runtime/table/internal/names"
)

// mentions gathers the columns that open names and the members of structs have
// taken. Nothing could be decided for these before reading, so they are checked
// after it, when the order in which workers met the rows no longer matters.
type mentions struct {
	mu  sync.Mutex
	all map[mention]bool
}

// A mention says that a conversion took a column or, with none, that there was
// a row or an object in which it could have.
type mention struct {
	id     int // of the conversion, or anyRow
	column string
}

const anyRow = -1

func (m *mentions) add(more ...mention) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, one := range more {
		m.all[one] = true
	}
}

func (m *mentions) list() []mention {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Keys(m.all))
}

// mentionID returns the id of one of the source's names. Those that are unused
// have no conversion, and come after all that do.
func (r *recipe) mentionID(name int) int {
	if name < len(r.fields) {
		return r.fields[name].id
	}
	return len(r.conversions) + name
}

// checkMentions refuses a name that took no column, which would pass for missing
// values, and one that took two.
func (r *recipe) checkMentions() error {
	taken, possible := map[int][]string{}, map[int]bool{}
	for _, m := range r.mentions.list() {
		if possible[m.id] = true; m.column != "" {
			taken[m.id] = append(taken[m.id], m.column)
		}
	}
	check := func(id int, name, where string) error {
		switch columns := slices.Sorted(slices.Values(taken[id])); {
		case len(columns) > 1:
			return fmt.Errorf(`%s: both %q and %q answer to the name %s; give the field a csv:"name" tag with the exact one`, r.variable, columns[0], columns[1], name)
		case !possible[id]:
			return fmt.Errorf(`%s: %s %q; correct the name, or give the field a csv:"name" tag`, r.variable, where, name)
		}
		return nil
	}
	m := r.matching
	for i, name := range r.wanted.Names {
		decided := r.folderKeys[i] != "" || m != nil && m.distance[i] != names.Unrelated
		if possible[anyRow] && !decided && (i < len(r.fields) || !r.keyed.Load()) {
			if err := check(r.mentionID(i), name.Text, "no row of any file has the column"); err != nil {
				return err
			}
		}
	}
	for _, c := range r.conversions {
		if c.Kind != Struct || !possible[objectsOf(c)] {
			continue
		}
		for _, member := range c.items {
			if err := check(member.id, member.wanted().Text, "no object in "+c.title+" has the key"); err != nil {
				return err
			}
		}
	}
	return nil
}

// objectsOf returns the id under which a struct's objects are mentioned.
func objectsOf(c *conversion) int { return anyRow - 1 - c.id }
