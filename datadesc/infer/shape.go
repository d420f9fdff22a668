package infer

import (
	"strings"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
	"github.com/makeparallel/makeparallel/runtime/table"
)

// A shape is what has been seen at one place in the rows: in a column, or among
// the elements of its lists, or under one key of its objects.
type shape struct {
	declared *table.Type // by Parquet files; nil for other formats
	evidence

	count int   // of values, nulls included
	null  bool  // some value is null
	forms forms // of the others, where the file types them

	bare, quoted, padded bool // of delimited text: some value is without quotes, in them, or has spaces around it

	element *shape // of lists

	objects int
	members []*member // as first seen; nil once the keys are taken for data
	byName  map[string]*member
	first   *member // the likely first key of an object
	entries *shape  // the values of all members, once the keys are taken for data
	twice   bool    // some object has a key twice

	tracked bool     // its values are wanted for split_by
	texts   []string // those values, with repeats next to each other left out
}

// A member is one key of some objects.
type member struct {
	shape
	name    string
	written string  // its key and colon, as the text last had them
	last    int     // the number of the last object that had it
	next    *member // the key that followed it then
}

type forms uint8

const (
	textForm forms = 1 << iota
	numberForm
	boolForm
	listForm
	objectForm
)

// mostKeys is how many keys an object inside a row may have, over all rows, and
// still be taken for a fixed set of fields. A row itself may have mostColumns.
const mostKeys, mostColumns = 200, 20_000

func newShape(declared *table.Type) *shape {
	s := new(shape)
	s.init(declared, 0)
	return s
}

func (s *shape) init(declared *table.Type, known doubt) {
	if s.declared, s.evidence = declared, newEvidence(known); declared != nil && declared.Kind == table.MapType {
		s.entries = newShape(declared.Parts[1])
	}
}

func (s *shape) declares(kind table.TypeKind) bool {
	return s.declared != nil && s.declared.Kind == kind
}

func (s *shape) elements() *shape {
	if s.element == nil && s.declares(table.ListType) {
		s.element = newShape(s.declared.Parts[0])
	} else if s.element == nil {
		s.element = newShape(nil)
	}
	return s.element
}

func (s *shape) member(name string) *member {
	m := s.byName[name]
	if m == nil {
		m = &member{name: strings.Clone(name)}
		var declared *table.Type
		for i := 0; s.declares(table.GroupType) && i < len(s.declared.Names); i++ {
			if s.declared.Names[i] == name {
				declared = s.declared.Parts[i]
			}
		}
		if m.init(declared, 0); s.byName == nil {
			s.byName = map[string]*member{}
		}
		s.byName[m.name], s.members = m, append(s.members, m)
	}
	return m
}

// addJSON takes the value at a place in a text, which lies inside so many
// others, and returns its end. It reports whether that is well formed.
func (s *shape) addJSON(text string, at, depth int) (end int, ok bool) {
	s.count++
	first := syntax.Peek(text, at)
	if first == '{' || first == '[' {
		if depth >= syntax.MaxDepth {
			return at, false
		} else if first == '{' {
			return s.addObject(text, at, depth)
		}
		s.forms |= listForm
		at, more := syntax.Open(text, at)
		for err := error(nil); more; {
			if at, ok = s.elements().addJSON(text, at, depth+1); !ok {
				return at, false
			} else if at, more, err = syntax.Next(text, at, ']'); err != nil {
				return at, false
			}
		}
		return at, true
	}
	if first == '"' {
		end, err := syntax.Key(text, at) // Any string is as a key is.
		if err == nil {
			s.addText(text[at+1 : end-1])
		}
		return end, err == nil
	}
	end, err := syntax.Lenient.Value(text, at, depth)
	if err != nil {
		return end, false
	}
	switch first {
	case 'n':
		s.null = true
	case 't', 'f':
		s.forms |= boolForm
	default:
		if s.forms, s.values = s.forms|numberForm, s.values+1; s.tracked {
			s.track(text[at:end])
		}
		s.addNumber(text[at:end])
	}
	return end, true
}

// addText takes a value that the file itself types as text. Escapes may be left in it.
func (s *shape) addText(text string) {
	if s.forms |= textForm; s.tracked {
		s.track(text)
	}
	if s.declared == nil {
		s.times.iso = s.times.iso && s.times.addISO(text)
	} else if s.declared.Kind == table.TextType && !s.illFormed {
		s.illFormed = !utf8.ValidString(text)
	}
}

func (s *shape) track(text string) {
	if len(s.texts) == 0 || s.texts[len(s.texts)-1] != text {
		s.texts = append(s.texts, strings.Clone(text))
	}
}

func (s *shape) addObject(text string, at, depth int) (end int, ok bool) {
	s.forms, s.objects = s.forms|objectForm, s.objects+1
	at, more := syntax.Open(text, at)
	var err error
	// Objects tend to repeat their order, so each key is first compared with the one that came next last time.
	for guess := &s.first; more; {
		value, m := s.entries, *guess
		if start := at; value == nil && m != nil && strings.HasPrefix(text[at:], m.written) {
			at = syntax.Space(text, at+len(m.written))
		} else if end, err = syntax.Key(text, at); err != nil {
			return end, false
		} else if at, err = syntax.Colon(text, end); err != nil {
			return at, false
		} else if value == nil {
			if m = s.member(syntax.Unquote(text[start:end])); m.written != text[start:at] {
				m.written = strings.Clone(text[start:at])
			}
			*guess = m
		}
		if value == nil {
			value, guess, s.twice, m.last = &m.shape, &m.next, s.twice || m.last == s.objects, s.objects
		}
		if at, ok = value.addJSON(text, at, depth+1); !ok {
			return at, false
		} else if syntax.Peek(text, at) == ',' {
			at = syntax.Space(text, at+1)
		} else {
			at, more, err = syntax.Next(text, at, '}')
		}
	}
	if depth > 0 || s.declared != nil {
		s.limitKeys(mostKeys)
	}
	return at, err == nil
}

// limitKeys takes the keys for data once there are too many, which bounds memory.
func (s *shape) limitKeys(limit int) {
	if len(s.members) > limit && s.declared == nil {
		s.collapse()
	}
}

// collapse merges the members' values.
func (s *shape) collapse() {
	if s.entries == nil {
		s.entries = newShape(nil)
	}
	for _, m := range s.members {
		s.entries.merge(&m.shape, mostKeys)
	}
	s.members, s.byName, s.first = nil, nil, nil
}

func (s *shape) merge(more *shape, limit int) {
	s.evidence.merge(&more.evidence)
	s.count, s.objects, s.forms = s.count+more.count, s.objects+more.objects, s.forms|more.forms
	s.null, s.twice = s.null || more.null, s.twice || more.twice
	s.bare, s.quoted, s.padded = s.bare || more.bare, s.quoted || more.quoted, s.padded || more.padded
	if more.element != nil {
		s.elements().merge(more.element, mostKeys)
	}
	for _, m := range more.members {
		s.member(m.name).merge(&m.shape, mostKeys)
	}
	if s.limitKeys(limit); more.entries != nil || s.entries != nil {
		s.collapse()
	}
	if more.entries != nil {
		s.entries.merge(more.entries, mostKeys)
	}
}
