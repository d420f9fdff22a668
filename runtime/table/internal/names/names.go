// Package names says how alike two names of columns are. It takes the name that
// a script or a description asks for and a name that a file has, and gives
// their distance.
package names

import (
	"strconv"
	"strings"
	"unicode"
)

// A Name asks for a column.
type Name struct {
	Text string
	// Literal says that somebody wrote Text as a column's name, in a tag or a
	// description. Otherwise it is a Go identifier, which could not have had the
	// column's punctuation.
	Literal bool
}

// A Distance ranks the columns that might answer to a name. The nearest wins.
type Distance uint8

// The distances, each with a column that far from the name UnitPrice.
const (
	Exact     Distance = iota // UnitPrice
	OtherCase                 // unitprice
	Respelt                   // Unit price, unit_price
	Decorated                 // Unit price ($), _unit_price
	Unrelated                 // price
)

// Fold returns a name without its case, spaces and punctuation. Names that fold
// differently are unrelated.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if isWordRune(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) }

// To returns the distance to a column. If nested, a point in a name leads into a group.
//
// A literal name may leave out a column's unit, as price does for "price ($)".
// Otherwise it must have the same marks: id is not _id, C++ is not C#, and
// username is not user.name.
func (n Name) To(column string, nested bool) Distance {
	if n.Text != column && Fold(n.Text) != Fold(column) {
		return Unrelated
	}
	return n.within(Fold(column), column, nested)
}

// within is To for a column that is known to fold as the name does.
func (n Name) within(folded, column string, nested bool) Distance {
	switch {
	case n.Text == column:
		return Exact
	case folded == "":
		return Unrelated
	case strings.EqualFold(n.Text, column):
		return OtherCase
	}
	want, have := marksOf(n.Text, nested), marksOf(column, nested)
	switch {
	case want == have:
		return Respelt
	case n.Literal && (want.sigil != have.sigil || want.groups != have.groups || want.symbols != ""):
		return Unrelated
	}
	return Decorated
}

// Alike reports whether two columns' names differ only as one header does when
// it is typed again: in case, and in what separates the words.
func Alike(a, b string, nested bool) bool { return Name{a, true}.To(b, nested) <= Respelt }

// Sigil returns the mark with which _id, @id and $id set themselves apart from id.
func Sigil(name string) string { return name[:len(name)-len(strings.TrimLeft(name, "_@$"))] }

// marks are the punctuation that changes what a name means.
type marks struct {
	sigil   string
	groups  string // where the name leads into a group
	symbols string // units, and where numbers are divided: 1/22/20 is not 12/2/20
}

func marksOf(name string, nested bool) marks {
	m := marks{sigil: Sigil(name)}
	letters, last, gap := 0, ' ', false
	for _, r := range name[len(m.sigil):] {
		switch {
		case isWordRune(r):
			if gap && unicode.IsDigit(last) && unicode.IsDigit(r) {
				m.symbols += strconv.Itoa(letters) + " "
			}
			letters, last, gap = letters+1, r, false
			continue
		case r == '.' && nested:
			m.groups += strconv.Itoa(letters) + " "
		case unicode.IsSymbol(r) || strings.ContainsRune("%‰#&*@", r):
			m.symbols += string(r)
		}
		gap = true
	}
	if strings.HasSuffix(name, "_") {
		m.symbols += "_"
	}
	return m
}

// A Set holds the names that are asked of one table.
type Set struct {
	Names  []Name
	byFold map[string][]int
}

// NewSet indexes names.
func NewSet(names []Name) *Set {
	s := &Set{names, make(map[string][]int, len(names))}
	for i, name := range names {
		folded := Fold(name.Text)
		s.byFold[folded] = append(s.byFold[folded], i)
	}
	return s
}

// Nearest returns the names that may take a column, by their indexes, and how
// far they are from it. A column that is nearer to one name is that name's, and
// no other may take it.
func (s *Set) Nearest(column string, nested bool) (nearest []int, least Distance) {
	least = Unrelated
	folded := Fold(column)
	for _, i := range s.byFold[folded] {
		switch d := s.Names[i].within(folded, column, nested); {
		case d < least:
			nearest, least = append(nearest[:0], i), d
		case d == least && d != Unrelated:
			nearest = append(nearest, i)
		}
	}
	return nearest, least
}

// Assign returns the place of each name's nearest column, the first of equals,
// or -1 if it has none.
func (s *Set) Assign(columns []string, nested bool) []int {
	places, distances := make([]int, len(s.Names)), make([]Distance, len(s.Names))
	for i := range places {
		places[i], distances[i] = -1, Unrelated
	}
	for at, column := range columns {
		nearest, d := s.Nearest(column, nested)
		for _, i := range nearest {
			if d < distances[i] {
				places[i], distances[i] = at, d
			}
		}
	}
	return places
}
