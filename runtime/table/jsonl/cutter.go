package jsonl

import (
	"errors"
	"fmt"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
	"github.com/makeparallel/makeparallel/runtime/table/internal/jsoncell"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A cutter checks the whole of each row, wanted or not, so that damage does
// not depend on which fields the script uses.
type cutter struct {
	*Format
	part.Selection
	framing framing

	top   object
	batch *part.Batch
	found []bool // by column, in the present row
}

// An object remembers the keys seen at one path. Rows tend to repeat their
// order, so each key is first compared with the one that came next last time.
type object struct {
	prefix string
	keys   map[string]*key
	first  *key
}

type key struct {
	quoted  string
	path    string
	columns []int
	next    *key

	asked bool    // whether inner is known
	inner *object // nil if nothing inside the value is wanted
}

func (c *cutter) Cut(t *part.Text, b *part.Batch) error {
	if c.batch = b; c.found == nil {
		c.found = make([]bool, len(b.Columns))
	}
	cut := c.cutLine
	if c.framing != lines {
		cut = c.cutSpread
	}
	for t.At < t.Stop && !b.Full() {
		if err := cut(t); err != nil {
			return err
		}
	}
	return nil
}

var (
	errNoObject = errors.New("a row must be a JSON object; for other values, turn each into one, as jq -c '{value: .}' does")
	errCutOff   = errors.New("the file ends inside its array; fetch or write it again")
)

// cutLine takes a line, which may be a row.
func (c *cutter) cutLine(t *part.Text) error {
	after := *t
	from, to, err := after.NextLine()
	if err != nil {
		return err
	}
	s := view(t.Data[:to])
	if strings.HasPrefix(s[from:], part.Mark) { // Files have been joined end to end.
		from += len(part.Mark)
	}
	if c.isRow(t.Data[from:to]) {
		at, err := c.row(s, syntax.Space(s, from))
		if end := syntax.Space(s, at); err == nil && end < len(s) {
			at, err = end, syntax.Expected("the end of the line")
		}
		if err != nil {
			if stray := part.Stray(t.Line, t.Data[from:to]); stray != nil {
				return stray
			}
			return part.Faultf(t.Line, "byte %d of the line: %s", at-from+1, explain(s, at, err, "line"))
		}
		c.batch.Lines[c.batch.Len] = t.Line
		c.batch.Len++
	}
	*t = after
	return nil
}

// cutSpread takes a row that may have several lines, and all that lies between
// it and the next. So every part starts at an object, and needs no other state.
func (c *cutter) cutSpread(t *part.Text) error {
	data, final := t.Record()
	s := view(data)
	at, err := c.row(s, t.At)
	if err == nil {
		at, err = c.pastSeparator(s, syntax.Space(s, at), final)
	}
	if at == len(s) && !final {
		return t.Unfinished()
	}
	line := t.Line + part.CountLines(data[t.At:at])
	if err != nil {
		return part.Faultf(line, "%s", explain(s, at, err, "file"))
	}
	c.batch.Lines[c.batch.Len] = t.Line
	c.batch.Len++
	t.At, t.Line = at, line
	return nil
}

// pastSeparator moves from the end of a row to the next row, or to the end of s.
func (c *cutter) pastSeparator(s string, at int, final bool) (int, error) {
	if c.framing != array {
		return at, nil
	}
	at, more, err := syntax.Next(s, at, ']')
	switch {
	case at == len(s) && (more || err != nil):
		return at, errCutOff
	case err != nil || more:
		return at, err
	}
	return pastEmptyArrays(s, syntax.Space(s, at), final)
}

// pastEmptyArrays moves from outside any array to the next row, or to the end
// of s. Files that were joined end to end have several arrays.
func pastEmptyArrays(s string, at int, final bool) (int, error) {
	for more := false; at < len(s) && !more; at = syntax.Space(s, at) {
		if s[at] != '[' {
			return at, syntax.Expected("nothing after the array")
		}
		if at, more = syntax.Open(s, at); more && at == len(s) && final {
			return at, errCutOff
		}
	}
	if at == len(s) && !final {
		return at, part.ErrMore
	}
	return at, nil
}

// explain words an error at a place in s, which ends with the line or the file.
// It quotes just one token, since how much follows depends on the part's size.
func explain(s string, at int, err error, whole string) string {
	expected, ok := err.(syntax.Expected)
	switch {
	case !ok:
		return err.Error()
	case at == len(s):
		return fmt.Sprintf("not valid JSON: the %s ends where it needs %s", whole, expected)
	case (s[at] == '}' || s[at] == ']') && strings.HasSuffix(strings.TrimRight(s[:at], " \t\r\n"), ","):
		return fmt.Sprintf("not valid JSON: a comma comes just before %c; remove the comma", s[at])
	}
	return fmt.Sprintf("not valid JSON: want %s, found %q", expected, s[at:at+1])
}

// row cuts the object at a place into the batch's next row.
func (c *cutter) row(s string, at int) (int, error) {
	clear(c.found)
	for i := range c.batch.Columns {
		c.batch.Columns[i].Cells[c.batch.Len] = part.Cell{}
	}
	switch syntax.Peek(s, at) {
	case '{':
	case ']':
		return at, syntax.Expected("a row")
	default:
		return at, errNoObject
	}
	if !c.WholeRows {
		return c.object(s, at, &c.top, 0)
	}
	end, err := len(s), error(nil)
	if c.framing != lines {
		end, err = syntax.Braces(s, at)
	}
	for i := range c.batch.Columns {
		c.batch.Columns[i].Cells[c.batch.Len] = jsoncell.Of(s, at, end)
	}
	return end, err
}

// object moves over the object at a place, and keeps the values that are wanted.
func (c *cutter) object(s string, at int, o *object, depth int) (_ int, err error) {
	if depth++; depth > syntax.MaxDepth {
		return at, syntax.ErrDeep
	}
	at, more := syntax.Open(s, at)
	for guess := &o.first; more; at, more, err = syntax.Next(s, at, '}') {
		k := *guess
		if start := at; k != nil && strings.HasPrefix(s[at:], k.quoted) {
			at += len(k.quoted)
		} else if at, err = syntax.Key(s, at); err != nil {
			return at, err
		} else if k, err = c.key(o, s[start:at]); err != nil {
			return start, err
		}
		*guess, guess = k, &k.next
		if at, err = syntax.Colon(s, at); err != nil {
			return at, err
		}
		start := at
		if syntax.Peek(s, at) == '{' && c.inner(k) != nil {
			at, err = c.object(s, at, k.inner, depth)
		} else {
			at, err = syntax.Lenient.Value(s, at, depth)
		}
		if err != nil {
			return at, err
		}
		for _, i := range k.columns {
			if c.found[i] {
				return start, fmt.Errorf("column %s: two keys of the row have this name; remove one", k.path)
			}
			c.found[i], c.batch.Columns[i].Cells[c.batch.Len] = true, jsoncell.Of(s, start, at)
		}
	}
	return at, err
}

func (c *cutter) key(o *object, quoted string) (_ *key, err error) {
	if k := o.keys[quoted]; k != nil {
		return k, nil
	}
	k := &key{quoted: strings.Clone(quoted)}
	k.path = o.prefix + syntax.Unquote(k.quoted)
	if k.columns, err = c.Takers(k.path); err != nil {
		return nil, err
	}
	if o.keys == nil {
		o.keys = map[string]*key{}
	}
	o.keys[k.quoted] = k
	return k, nil
}

func (c *cutter) inner(k *key) *object {
	if !k.asked {
		if k.asked = true; c.Leads(k.path) {
			k.inner = &object{prefix: k.path + "."}
		}
	}
	return k.inner
}
