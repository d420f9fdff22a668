package part

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Fold returns a name without its case, spaces and punctuation.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Names finds columns by name.
type Names struct {
	names  []string
	folded map[string][]int
}

// NewNames indexes a file's columns.
func NewNames(names []string) Names {
	n := Names{names, make(map[string][]int, len(names))}
	for i, name := range names {
		key := Fold(name)
		n.folded[key] = append(n.folded[key], i)
	}
	return n
}

// find returns the columns that answer to a name. Exact spelling wins.
func (n Names) find(name string) []int {
	key := Fold(name)
	found := n.folded[key]
	if len(found) == 1 && key != "" {
		return found
	}
	exact := slices.DeleteFunc(slices.Clone(found), func(i int) bool { return n.names[i] != name })
	if len(exact) > 0 || key == "" {
		return exact
	}
	return found
}

// Count returns how many of the columns that want names are among n.
func (n Names) Count(want *Want) int {
	count := 0
	for _, list := range [][]string{want.Columns, want.Others} {
		for _, name := range list {
			count += min(len(n.find(name)), 1)
		}
	}
	return count
}

// Match returns the place of each wanted column.
func (n Names) Match(want *Want) ([]int, error) {
	index := make([]int, len(want.Columns))
	same := slices.Equal(n.names, want.Columns) // Then repeated names do no harm.
	for i, name := range slices.Concat(want.Columns, want.Others) {
		found := n.find(name)
		switch {
		case len(found) == 0 && !want.Partial:
			return nil, fmt.Errorf(`no column %q among %s; correct the name, or give the field a csv:"name" tag`, name, List(n.names))
		case i >= len(index):
		case same:
			index[i] = i
		case len(found) == 0:
			index[i] = -1
		case len(found) > 1:
			a, b := found[0], found[1]
			return nil, fmt.Errorf(`column %s: both column %d (%q) and column %d (%q) have this name; give the field a csv:"name" tag with the exact name, or set header: false and skip: 1 and list the columns`,
				name, a+1, n.names[a], b+1, n.names[b])
		default:
			index[i] = found[0]
		}
	}
	return index, nil
}

// List quotes the first few names for a message.
func List(names []string) string {
	const most = 30
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, Show(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}

// Show quotes a value for a message, and shortens a long one.
func Show(value string) string {
	const most = 60
	if len(value) > most {
		return strconv.Quote(strings.ToValidUTF8(value[:most], "")) + "..."
	}
	return strconv.Quote(value)
}
