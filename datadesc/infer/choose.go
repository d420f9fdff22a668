package infer

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/runtime/table"
)

// A choice is how the values of a shape are to be read.
type choice struct {
	typ      datadesc.Type
	goType   string
	layout   string
	missing  []string
	spelling spelling // one, or none unless the values have marks
	remark   string   // a reason or a question; it becomes a note
}

func text(format string, args ...any) choice {
	c := choice{typ: datadesc.String, goType: "string"}
	if format != "" {
		c.remark = "is left as a string: " + fmt.Sprintf(format, args...)
	}
	return c
}

var unknown = text("it has no values, so its type is unknown")

// chooseTypes decides each column by its own values alone, so that no column's
// spelling changes another's numbers.
func (d *draft) chooseTypes() {
	d.dropUnusable()
	// Some writers put quotes around text, and only there.
	quotesMarkText := slices.ContainsFunc(d.columns, func(c *column) bool { return c.isNumber() && !c.quoted })
	for _, c := range d.columns {
		if d.format != datadesc.CSV {
			c.choice = c.chooseTyped(c.absent)
		} else if c.choice = c.chooseUntyped(); quotesMarkText && !c.bare && c.isNumber() && c.signs&comma == 0 {
			c.choice = text("")
		}
	}
	d.addPartitions()

	commas := slices.ContainsFunc(d.columns, func(c *column) bool { return c.spelling&(decimalComma|pointGroups) != 0 })
	var blank, padded, absent, missing []string
	remarks := 0
	for _, c := range d.columns {
		if commas && c.spelling == plain && c.spellings&pointGroups != 0 {
			c.remark = `is read with a decimal point, though other columns have a decimal comma; if its points group digits, add thousands: "." to it`
		}
		if c.remark == unknown.remark {
			blank, c.remark = append(blank, c.name), ""
		} else if c.remark != "" {
			if remarks++; remarks <= 5*mostRepeats {
				d.notef("column %q %s", c.name, c.remark)
			}
		}
		if c.padded && c.typ == datadesc.String {
			padded = append(padded, c.name)
		}
		if c.absent && d.format != datadesc.JSONL {
			absent = append(absent, c.name)
		}
		for _, word := range c.missing {
			if !slices.Contains(missing, word) {
				missing = append(missing, word)
			}
		}
	}
	if remarks > 5*mostRepeats {
		d.notef("%d more columns have a comment in the description", remarks-5*mostRepeats)
	}
	if blank != nil {
		d.notef("the files have no values for %s, so the type is unknown and left as a string", some(blank))
	}
	if d.legacy {
		d.notef("the text is not UTF-8, and the bytes do not say what it is; set encoding in the description")
	}
	if padded != nil {
		d.notef("spaces around the cells of %s are dropped; to keep them, add trim: false", some(padded))
	}
	if absent != nil {
		d.notef("not every file has %s; in the others, the values are missing", some(absent))
	}
	if missing != nil {
		d.notef("%s in a column that is not text is read as a missing value", some(missing))
	}
}

// some quotes the first few names.
func some(names []string) string {
	var quoted []string
	for _, name := range names[:min(len(names), mostRepeats)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) > mostRepeats {
		quoted = append(quoted, fmt.Sprintf("%d more", len(names)-mostRepeats))
	}
	return strings.Join(quoted, ", ")
}

var numberedName = regexp.MustCompile(`(?s)^(.*)#\d+$`)

// dropUnusable removes the columns with no name and no values, and those that no tag can name.
func (d *draft) dropUnusable() {
	var repeated, unnamed []string
	d.columns = slices.DeleteFunc(d.columns, func(c *column) bool {
		if c.name == "" || c.name == "-" {
			if c.count > 0 || c.declared != nil {
				d.notef("the column %q is left out, since no tag can name it", c.name)
			}
			return true
		}
		switch m := numberedName.FindStringSubmatch(c.name); {
		case m == nil || d.format != datadesc.CSV || slices.Contains(d.files[0].outline.Names, c.name):
		case m[1] == "" && c.values == 0 && c.words == 0:
			return true
		case m[1] == "":
			unnamed = append(unnamed, c.name)
		case m[1] != "-":
			repeated = append(repeated, c.name)
		}
		return false
	})
	if unnamed != nil {
		d.notef("the header leaves some columns without a name, so they go by their order: %s", some(unnamed))
	}
	if repeated != nil {
		d.notef("the header repeats some names, so the later columns go by their order: %s", some(repeated))
	}
}

// addPartitions adds a column for each key of the folders that the files lack.
func (d *draft) addPartitions() {
	own, byKey := len(d.columns), map[string]*column{}
	for _, f := range d.files {
		seen := map[*column]bool{}
		for _, p := range slices.Backward(table.Partitions(f.path)) {
			c, known := byKey[p.Key]
			if !known {
				if at := slices.IndexFunc(d.columns, func(c *column) bool { return table.Alike(c.name, p.Key, false) }); at < 0 {
					c = &column{name: p.Key, shape: newShape(nil), partition: true}
					d.columns = slices.Insert(d.columns, own, c)
				} else if at >= own {
					c = d.columns[at]
				} else {
					d.notef("column %q is both in the files and in their folders' names; it is read from the files, unless you add partition: true to it", p.Key)
				}
				byKey[p.Key] = c
			}
			if c != nil && !seen[c] {
				seen[c] = true
				c.addPartition(p.Value)
			}
		}
	}
	for _, c := range d.columns[own:] {
		c.absent = c.count < len(d.files)
		c.empty = c.empty || c.absent
		if c.choice = c.chooseUntyped(); c.spelling&^plain != 0 {
			c.choice = text("")
		} else if c.typ == datadesc.Int && c.padded {
			c.remark = "is read as numbers, without the zeros before them"
		}
		c.padded = false
	}
}

func (s *shape) addPartition(value string) {
	if len(value) == 2 && value[0] == '0' && allDigits(value) { // As in month=01.
		value, s.padded = value[1:], true
	}
	s.count++
	s.add(value)
}

func (s *shape) isNumber() bool {
	return s.others == 0 && s.digits && s.spellings != 0
}

// chooseUntyped is for text to which the file gives no type.
func (s *shape) chooseUntyped() (c choice) {
	switch numbers := s.values - s.others; {
	case s.values == 0 && s.words == 0:
		return unknown
	case s.values == 0:
		return text("")
	case s.isNumber():
		c = s.chooseNumber()
	case s.boolean:
		c = choice{typ: datadesc.Bool, goType: "bool"}
	case s.times.any():
		c = s.times.choose()
	case s.digits && s.others > 0 && s.others < manyOthers && numbers >= 2*s.others:
		return text("it holds numbers, apart from %s; correct that or list it under missing, and change the type", strconv.Quote(s.example))
	default:
		return text("")
	}
	// Among other text, NA may well be Namibia.
	if c.typ == datadesc.String {
		return c
	}
	c.missing = append(chosen(missingWords, s.words), c.missing...)
	if (s.empty || c.missing != nil) && c.typ != datadesc.Float {
		c.goType = "*" + c.goType
	}
	return c
}

// chooseNumber takes a type that holds every value exactly.
func (n *numbers) chooseNumber() choice {
	c := choice{typ: datadesc.Int, goType: "int"}
	switch {
	case n.signs&(point|comma) == 0:
	case n.spellings&plain != 0:
		c.spelling = plain
	case n.spellings == commaGroups, n.spellings == pointGroups:
		c.spelling, c.remark = n.spellings, "is read as numbers with their digits in groups"
	case n.spellings == decimalComma|pointGroups:
		c.spelling, c.remark = decimalComma, "is read as numbers with a decimal comma"
	default:
		return text(`it holds numbers, but its values do not show whether a comma starts the fraction; give it decimal: "," or thousands: "," and make it a float`)
	}
	fraction := n.signs&(exponent|infinity) != 0 || n.signs&point != 0 && c.spelling != pointGroups || n.signs&comma != 0 && c.spelling != commaGroups
	switch {
	case n.signs&(plus|minus) == plus && !fraction:
		return text("its values start with +, as telephone numbers do; if they are amounts, make it an int")
	case n.signs&(huge|rounded) != 0, n.signs&long != 0 && (fraction || n.signs&nan != 0), n.signs&(unsigned|minus) == unsigned|minus:
		return text("it holds numbers with more digits than an int or a float64 keeps; make it a float if rounding does no harm")
	case n.signs&unsigned != 0:
		c.goType = "uint64"
	case fraction || n.signs&nan != 0:
		c.typ, c.goType = datadesc.Float, "float64"
		if n.signs&noise != 0 {
			c.remark = "has more digits than a float64 needs, and may be printed with fewer"
		} else if n.signs&(exponent|point|comma|minus) == exponent {
			c.remark = "is read as numbers with an exponent; if values such as 1E5 are codes, make it a string"
		}
	}
	return c
}

func (t *times) choose() choice {
	c, layouts := choice{typ: datadesc.Time, goType: "time.Time"}, t.layouts()
	if t.shifted {
		c.remark = "has offsets from UTC; its times are the same instants, but given in UTC unless you add a zone"
	}
	if t.iso {
		return c
	}
	var choices []string
	for _, layout := range layouts {
		choices = append(choices, "{type: time, layout: "+strconv.Quote(layout)+"}")
	}
	switch advice := "choose " + strings.Join(choices, " or "); {
	case !strings.Contains(layouts[0], "2006"):
		return text("its years have two digits, so the century is unknown; if they are from 1969 to 2068, %s, and make the field a time.Time", advice)
	case len(layouts) > 1 && !strings.Contains(layouts[0], "Jan"): // May is its own short name.
		return text("its dates are ambiguous; %s, and make the field a time.Time", advice)
	}
	c.layout = layouts[0]
	return c
}

// chooseTyped is for values of JSON and Parquet. Text stays text, whatever it
// spells, and a field tells a missing value from every other.
func (s *shape) chooseTyped(absent bool) (c choice) {
	kind, known := s.kind()
	switch {
	case s.declared == mixed:
		c = text("its type differs from file to file")
	case !known && s.forms == 0:
		c = unknown
	case !known:
		c = text("its values are of several kinds; those that are not text are given as their JSON")
	case kind == table.BytesType, kind == table.TextType && s.illFormed && s.declared != nil:
		return choice{typ: datadesc.Bytes, goType: "[]byte"}
	case kind == table.TextType:
		if c = text(""); s.declared == nil && s.times.iso {
			c = text("the files hold it as text; as its values are ISO 8601, you may make it a time")
		}
	case kind == table.BoolType:
		c = choice{typ: datadesc.Bool, goType: "bool"}
	case kind == table.TimeType:
		c = choice{typ: datadesc.Time, goType: "time.Time"}
	case kind == table.ListType:
		element := s.elements().chooseTyped(false)
		return choice{typ: datadesc.List, goType: "[]" + element.goType, remark: inside(element)}
	case kind == table.MapType:
		key := "string"
		if s.declared != nil && s.declared.Parts[0].Kind == table.IntType {
			key = "int"
		}
		s.collapse()
		value := s.entries.chooseTyped(false)
		return choice{typ: datadesc.Map, goType: "map[" + key + "]" + value.goType, remark: inside(value)}
	case kind == table.GroupType:
		c = s.chooseStruct()
	default:
		c = s.chooseTypedNumber(kind)
	}
	if (s.null || absent) && (c.typ != datadesc.Float || s.signs&nan != 0) {
		c.goType = "*" + c.goType
	}
	return c
}

// inside passes on the remark about an element.
func inside(element choice) string {
	if element.remark == "" || strings.HasPrefix(element.remark, "holds a value") {
		return element.remark
	}
	return "holds a value that " + element.remark
}

// kind returns what the file declares or, in JSON, the one form that all the values have.
func (s *shape) kind() (_ table.TypeKind, known bool) {
	if s.declared != nil {
		return s.declared.Kind, s.declared.Kind != table.NullType
	}
	if s.forms == objectForm && s.isRecord() {
		return table.GroupType, true
	}
	kind, known := map[forms]table.TypeKind{
		textForm: table.TextType, numberForm: table.IntType, boolForm: table.BoolType, listForm: table.ListType, objectForm: table.MapType,
	}[s.forms]
	return kind, known
}

func (s *shape) chooseTypedNumber(kind table.TypeKind) choice {
	n := s.numbers
	switch n.spellings = plain; {
	case n.others > 0:
		return text("some of its numbers have leading zeros, or are beyond a float64")
	case kind == table.DecimalType && s.declared.Digits > exactDigits && n.signs&point != 0:
		return text("it holds decimals of %d digits, more than a float64 keeps; make it a float if rounding does no harm", s.declared.Digits)
	case kind == table.FloatType || kind == table.DecimalType && n.signs&point == 0 && s.forms == 0:
		n.signs |= point
	}
	if kind == table.FloatType && s.forms != 0 { // Its elements were spelt out by the reader.
		n.signs &^= long | unsigned | huge | noise
	}
	n.signs |= minus * (1 - min(n.signs&unsigned, 1)) // Only an untyped number can be a code.
	c := n.chooseNumber()
	c.spelling = 0
	return c
}

func (s *shape) chooseStruct() choice {
	c := choice{typ: datadesc.Map}
	for i := 0; s.declared != nil && i < len(s.declared.Names); i++ {
		s.member(s.declared.Names[i])
	}
	var names, types []string
	for _, m := range s.members {
		value := m.chooseTyped(m.count < s.objects)
		if m.name == "" || m.name == "-" {
			value.remark = fmt.Sprintf("is left out, since no tag can name the key %q", m.name)
		} else {
			names, types = append(names, m.name), append(types, value.goType)
		}
		if c.remark == "" || strings.HasPrefix(value.remark, "is left out") {
			c.remark = inside(value)
		}
	}
	c.goType = structOf(names, types, true)
	return c
}
