package table

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/runtime/table/internal/names"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A matching says which column each of a source's names takes. It is decided
// once, so that a field holds the same column in every row of every file.
//
// A name takes the nearest column that any of the surveyed files has. A file
// that lacks that column has no value for it, however near its other columns
// are. The one exception is a header that was typed again: a name that is
// [names.Alike] stands for the chosen one, provided that no file has both.
//
// If no surveyed file has a column for a name, later rows or a pipe still may.
// The name is then open: it takes what it finds, and [mentions] checks at the
// end that this was one column.
type matching struct {
	*recipe
	first      *head
	fromFolder []bool // by name, as are the next two
	chosen     []string
	distance   []names.Distance // of the chosen column; Unrelated if the name is open
	heads      []*head          // that decided
	allHeads   func() []*head   // of all the files to be read

	last atomic.Pointer[located] // Most files have the header of the one before.
}

// located is the fields' places among some columns, which nothing may change.
type located struct {
	columns []string
	index   []int
}

// A head is a file's outline, indexed.
type head struct {
	part.Outline
	path string
	has  map[string]bool
}

func newHead(path string, outline part.Outline) *head {
	h := &head{outline, path, make(map[string]bool, len(outline.Names))}
	for _, name := range outline.Names {
		h.has[name] = true
	}
	return h
}

// place starts a message about a file's columns.
func place(path string, outline *part.Outline) string {
	if outline.Line == 0 {
		return path
	}
	return fmt.Sprint(path, ":", outline.Line)
}

// foldersWin reports, by name, whether the value comes from a partition. If the
// first file has a column of that name, it is the files' own columns that count.
func (r *recipe) foldersWin(first *head) []bool {
	wins := make([]bool, len(r.folderKeys))
	for i, key := range r.folderKeys {
		wins[i] = key != ""
	}
	if first != nil {
		for i, at := range r.wanted.Assign(first.Names, first.Nested) {
			if at >= 0 && !r.forced[i] && r.wanted.Names[i].To(first.Names[at], first.Nested) <= names.Respelt {
				wins[i] = false
			}
		}
	}
	return wins
}

// choose gives each name the nearest of the heads' columns. It returns an error
// for a field with two that are equally near, and not one column typed twice.
func (m *matching) choose(heads []*head) (err error) {
	m.heads, m.chosen = heads, make([]string, len(m.wanted.Names))
	m.distance = slices.Repeat([]names.Distance{names.Unrelated}, len(m.chosen))
	rivals := map[int]error{}
	for _, h := range heads {
		for _, column := range h.Names {
			nearest, d := m.wanted.Nearest(column, h.Nested)
			for _, i := range nearest {
				if d < m.distance[i] {
					m.chosen[i], m.distance[i] = column, d
					delete(rivals, i)
				} else if d == m.distance[i] && column != m.chosen[i] && rivals[i] == nil && !retyped(heads, m.chosen[i], column) {
					rivals[i] = fmt.Errorf(`%s: column %s: both %q and %q answer to this name; give the field a csv:"name" tag with the exact one`,
						place(h.path, &h.Outline), m.wanted.Names[i].Text, m.chosen[i], column)
				}
			}
		}
	}
	for i := range m.fields {
		if rivals[i] != nil && !m.fromFolder[i] {
			return rivals[i]
		}
	}
	return nil
}

// retyped reports whether two names may be one column's, as far as the heads show.
func retyped(heads []*head, a, b string) bool {
	return names.Alike(a, b, heads[0].Nested) && !slices.ContainsFunc(heads, func(h *head) bool { return h.has[a] && h.has[b] })
}

// within reports whether every name has a column within some distance: one
// limit for those that are literal, and one for Go's.
func (m *matching) within(literal, identifier names.Distance) bool {
	return m.firstBeyond(literal, identifier) < 0
}

func (m *matching) firstBeyond(literal, identifier names.Distance) int {
	for i, name := range m.wanted.Names {
		limit := identifier
		if name.Literal {
			limit = literal
		}
		// Where rows name their own columns, only those that are used are looked for.
		if m.distance[i] > limit && !m.fromFolder[i] && (i < len(m.fields) || !m.first.Keyed) {
			return i
		}
	}
	return -1
}

// refuseAbsent is for when every file has been surveyed.
func (m *matching) refuseAbsent() error {
	if i := m.firstBeyond(names.Decorated, names.Decorated); i >= 0 && !m.first.Keyed {
		return noColumn(m.wanted.Names[i].Text, m.first.path, &m.first.Outline)
	}
	return nil
}

// noColumn names the likeliest reason why a file lacks a column.
func noColumn(name, path string, o *part.Outline) error {
	remedy, all := `correct the name, or give the field a csv:"name" tag`, strings.Join(o.Names, " ")
	switch {
	case o.Delimiter == "":
	case !utf8.ValidString(all):
		remedy = "the header is not UTF-8, so name the file's encoding, such as encoding: windows-1252"
	case strings.HasPrefix(all, "{") || strings.HasPrefix(all, "[{") || all == "[":
		remedy = "the file looks like JSON, so add format: jsonl"
	case len(o.Names) == 1 && len(Fold(all)) > len(Fold(name)) && strings.Contains(Fold(all), Fold(name)):
		remedy = `if that is several columns, name what divides them, such as delimiter: space or delimiter: ":"; otherwise ` + remedy
	case slices.ContainsFunc(o.Names, func(n string) bool { return n != "" && strings.Trim(n, "0123456789.-") == "" }):
		remedy = "if that is a row of data, set header: false and list the columns; otherwise " + remedy
	}
	return fmt.Errorf("%s: no column %q among %s; %s", place(path, o), name, part.List(o.Names), remedy)
}

// takers returns the names that take a column.
func (m *matching) takers(column string) (takers []int, err error) {
	nearest, d := m.wanted.Nearest(column, m.first.Nested)
	for _, i := range nearest {
		name, chosen := m.wanted.Names[i], m.chosen[i]
		switch {
		case m.fromFolder[i]:
		case m.distance[i] == names.Unrelated:
			if takesUnseen(name, column) {
				takers = append(takers, i)
				m.mentions.add(mention{m.mentionID(i), column})
			}
		case column == chosen || m.standsFor(chosen, column):
			takers = append(takers, i)
			m.mentions.add(mention{m.mentionID(i), ""})
		case d < m.distance[i] && i < len(m.fields):
			return nil, fmt.Errorf(`%q is nearer to the name %s than %q, which it took in the first rows; give each of the two a field, with a csv:"name" tag`, column, name.Text, chosen)
		}
	}
	return takers, nil
}

// takesUnseen reports whether a name takes a related column when nothing is
// known of the others, one of which may be nearer.
func takesUnseen(name names.Name, column string) bool {
	return name.Text == column || !name.Literal && names.Sigil(column) == ""
}

// standsFor reports whether a column is the chosen one, typed again. A key that
// no file has in its first rows is not, since it may share rows with the other.
func (m *matching) standsFor(chosen, column string) bool {
	if !retyped(m.heads, chosen, column) {
		return false
	}
	heads := m.allHeads()
	return retyped(heads, chosen, column) && (!m.first.Keyed || slices.ContainsFunc(heads, func(h *head) bool { return h.has[column] }))
}

// An origin is where one field's values come from, for one file.
type origin struct {
	place  uint8
	column string // as the file or its folder spells it
	value  []byte // from a folder
}

const (
	elsewhere = iota // in another file of a join; the field has no values
	inFile
	inFolder
	absent // every value is missing
)

// find returns each field's place among a file's columns, or -1.
func (m *matching) find(in *input) ([]int, error) {
	if last := m.last.Load(); last != nil && slices.Equal(last.columns, in.Names) {
		return last.index, nil
	}
	index := slices.Repeat([]int{-1}, len(m.fields))
	related := false
	for at, column := range in.Names {
		takers, err := m.takers(column)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", place(in.path, &in.Outline), err)
		}
		related = related || takers != nil || m.first.has[column]
		for _, i := range takers {
			switch {
			case i >= len(index):
			case index[i] < 0 || column == m.chosen[i] && in.Names[index[i]] != column:
				index[i] = at
			case in.Names[index[i]] == column && !m.matrix:
				return nil, fmt.Errorf(`%s: column %s: both column %d and column %d have this name; tag the field csv:"%s#1" for the first, or csv:"%[5]s#2" for the second`,
					place(in.path, &in.Outline), m.wanted.Names[i].Text, index[i]+1, at+1, column)
			}
		}
	}
	// A README or a file with no header would otherwise pass for rows of missing values.
	if in.Delimiter != "" && !related && m.want.Names != nil && !m.joined {
		return nil, noColumn(m.want.Names.Names[0].Text, in.path, &in.Outline)
	}
	if m.matrix {
		if err := m.checkMatrix(in, index); err != nil {
			return nil, err
		}
	}
	m.last.Store(&located{in.Names, index})
	return index, nil
}

// selection finds the fields' columns in a file, and sets its origins.
func (m *matching) selection(in *input) (part.Selection, error) {
	index, err := m.find(in)
	if err != nil {
		return part.Selection{}, err
	}
	in.origins = make([]origin, len(m.fields))
	partitions := Partitions(in.path)
	for i, at := range index {
		switch value, inPath := m.folderValue(i, partitions); {
		case at >= 0:
			in.origins[i] = origin{place: inFile, column: in.Names[at]}
		case m.joined:
		case in.Keyed && !m.fromFolder[i]:
			in.origins[i] = origin{place: inFile, column: m.chosen[i]}
		case inPath:
			in.origins[i] = origin{place: inFolder, column: m.folderKeys[i], value: value}
		default:
			in.origins[i] = origin{place: absent, column: m.chosen[i]}
		}
	}
	takers := func(path string) ([]int, error) {
		takers, err := m.takers(path)
		return slices.DeleteFunc(takers, func(i int) bool { return i >= len(index) || in.origins[i].place != inFile }), err
	}
	return part.Selection{Index: index, Takers: takers, Leads: m.leads}, nil
}

// leads reports whether any field may take a key inside the one with this path.
func (r *recipe) leads(path string) bool {
	folded := r.foldedNames()
	prefix := Fold(path)
	at, _ := slices.BinarySearch(folded, prefix)
	return at < len(folded) && strings.HasPrefix(folded[at], prefix)
}
