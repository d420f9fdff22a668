package jsonl

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A cutter checks the whole of each line, wanted or not, so that damage does
// not depend on which fields the script uses.
type cutter struct {
	*Format
	names, folded []string // of the wanted columns

	top    object
	naming bool   // every key is of interest, and goes in order
	order  []*key // as first seen

	line  []byte // the data up to the end of the present line
	batch *part.Batch
	found []match // by column, in the present row
}

// A match ranks the ways in which a key can answer to a column's name.
type match uint8

const (
	none match = iota
	folded
	exact
)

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
	inner   *object // nil if nothing inside the value is wanted
	next    *key
}

const maxDepth = 1000

func (c *cutter) Cut(t *part.Text, b *part.Batch) error {
	if c.batch = b; c.found == nil {
		c.found = make([]match, len(c.names))
	}
	for i := range b.Columns {
		b.Columns[i].Unseen = true
	}
	for t.At < t.Stop && !b.Full() {
		after := *t
		from, to, err := after.NextLine()
		if err != nil {
			return err
		}
		if bytes.HasPrefix(t.Data[from:to], []byte(part.Mark)) { // Files have been joined end to end.
			from += len(part.Mark)
		}
		if c.isRow(t.Data[from:to]) {
			c.line = t.Data[:to]
			if at, err := c.row(from); err != nil {
				return part.Faultf(t.Line, "byte %d of the line: %v", at-from+1, err)
			}
			b.Lines[b.Len] = t.Line
			b.Len++
		}
		*t = after
	}
	return nil
}

var errNoObject = errors.New("want one JSON object on each line; jq -c '.[]' turns an array into that, and jq -c . an indented file")

func (c *cutter) row(at int) (int, error) {
	clear(c.found)
	for i := range c.batch.Columns {
		c.batch.Columns[i].Cells[c.batch.Len] = part.Cell{}
	}
	if at = c.skipSpace(at); c.peek(at) != '{' || c.skipSpace(at+1) == len(c.line) {
		return at, errNoObject
	}
	at, err := c.object(at, &c.top, 0)
	if err == nil && c.skipSpace(at) < len(c.line) {
		err = errNoObject
	}
	return at, err
}

// peek returns zero at the end of the line.
func (c *cutter) peek(at int) byte {
	if at < len(c.line) {
		return c.line[at]
	}
	return 0
}

func (c *cutter) skipSpace(at int) int {
	for at < len(c.line) && (c.line[at] == ' ' || c.line[at] == '\t') {
		at++
	}
	return at
}

func (c *cutter) expected(at int, what string) (int, error) {
	if at >= len(c.line) {
		return at, fmt.Errorf("not valid JSON: the line ends where it needs %s", what)
	}
	return at, fmt.Errorf("not valid JSON: want %s, found %s", what, part.Show(string(c.line[at:min(at+20, len(c.line))])))
}

// object moves over the object at c.line[at]. If o is nil, nothing in it is wanted.
func (c *cutter) object(at int, o *object, depth int) (int, error) {
	if at = c.skipSpace(at + 1); c.peek(at) == '}' {
		return at + 1, nil
	}
	var guess **key
	if o != nil {
		guess = &o.first
	}
	for {
		var k *key
		var err error
		if o != nil && *guess != nil && len(c.line)-at >= len((*guess).quoted) && string(c.line[at:at+len((*guess).quoted)]) == (*guess).quoted {
			k = *guess
			at += len(k.quoted)
		} else if start := at; c.peek(at) != '"' {
			return c.expected(at, "a key in double quotes")
		} else if at, err = c.string(at); err != nil {
			return at, err
		} else if o != nil {
			k = c.key(o, c.line[start:at])
			*guess = k
		}
		if at = c.skipSpace(at); c.peek(at) != ':' {
			return c.expected(at, "a colon")
		}
		start := c.skipSpace(at + 1)
		if k == nil {
			at, err = c.value(start, nil, depth)
		} else if at, err = c.value(start, k.inner, depth); err == nil {
			guess, err = &k.next, c.keep(k, start, at)
		}
		if err != nil {
			return at, err
		}
		switch at = c.skipSpace(at); c.peek(at) {
		case ',':
			at = c.skipSpace(at + 1)
		case '}':
			return at + 1, nil
		default:
			return c.expected(at, "a comma or }")
		}
	}
}

func (c *cutter) key(o *object, quoted []byte) *key {
	if k := o.keys[string(quoted)]; k != nil {
		return k
	}
	k := &key{quoted: string(quoted)}
	k.path = o.prefix + unquote(k.quoted)
	name := part.Fold(k.path)
	for i, want := range c.folded {
		if want == name && name != "" || c.names[i] == k.path {
			k.columns = append(k.columns, i)
		}
	}
	if c.naming || slices.ContainsFunc(c.folded, func(want string) bool { return len(want) > len(name) && strings.HasPrefix(want, name) }) {
		k.inner = &object{prefix: k.path + "."}
	}
	if o.keys == nil {
		o.keys = map[string]*key{}
	}
	if o.keys[k.quoted] = k; c.naming {
		c.order = append(c.order, k)
	}
	return k
}

// keep makes a key's value the cell of its columns.
func (c *cutter) keep(k *key, from, to int) error {
	for _, i := range k.columns {
		rank := folded
		if k.path == c.names[i] {
			rank = exact
		}
		if rank == c.found[i] {
			return fmt.Errorf(`column %s: two keys of the row have this name; remove one, or give the field a csv:"name" tag with the exact key`, c.names[i])
		}
		if rank > c.found[i] {
			column := &c.batch.Columns[i]
			if c.line[from] == 'n' {
				to = from
			}
			c.found[i], column.Unseen = rank, false
			column.Cells[c.batch.Len] = part.Cell{From: uint32(from), To: uint32(to)}
		}
	}
	return nil
}

// words are the values that are neither numbers nor strings. Python writes the last three.
var words = []string{"null", "true", "false", "NaN", "Infinity", "-Infinity"}

func (c *cutter) value(at int, inner *object, depth int) (int, error) {
	if depth > maxDepth {
		return at, fmt.Errorf("the row is nested more than %d deep", maxDepth)
	}
	switch c.peek(at) {
	case '"':
		return c.string(at)
	case '{':
		return c.object(at, inner, depth+1)
	case '[':
		return c.array(at, depth+1)
	}
	if end := c.number(at); end > at {
		return end, nil
	}
	for _, word := range words {
		if bytes.HasPrefix(c.line[at:], []byte(word)) {
			return at + len(word), nil
		}
	}
	return c.expected(at, "a value")
}

func (c *cutter) array(at, depth int) (int, error) {
	if at = c.skipSpace(at + 1); c.peek(at) == ']' {
		return at + 1, nil
	}
	for {
		end, err := c.value(at, nil, depth)
		if err != nil {
			return end, err
		}
		switch at = c.skipSpace(end); c.peek(at) {
		case ',':
			at = c.skipSpace(at + 1)
		case ']':
			return at + 1, nil
		default:
			return c.expected(at, "a comma or ]")
		}
	}
}

// number returns the end of the longest number that starts at c.line[start].
func (c *cutter) number(start int) int {
	digits := func(at int) int {
		for c.peek(at)-'0' <= 9 {
			at++
		}
		return at
	}
	at := start
	if c.peek(at) == '-' {
		at++
	}
	end := digits(at)
	if end == at {
		return start
	}
	if c.peek(end) == '.' && c.peek(end+1)-'0' <= 9 {
		end = digits(end + 1)
	}
	if at = end + 1; c.peek(end)|0x20 == 'e' {
		if c.peek(at) == '+' || c.peek(at) == '-' {
			at++
		}
		if c.peek(at)-'0' <= 9 {
			end = digits(at)
		}
	}
	return end
}

func (c *cutter) string(at int) (int, error) {
	line := c.line
	for at++; at < len(line); at++ {
		switch b := line[at]; {
		case b > '\\':
		case b == '"':
			return at + 1, nil
		case b < ' ':
			return c.expected(at, `an escape such as \t`)
		case b != '\\':
		case strings.IndexByte(`"\/bfnrt`, c.peek(at+1)) >= 0:
			at++
		case c.peek(at+1) == 'u' && at+6 <= len(line) && len(bytes.Trim(line[at+2:at+6], "0123456789abcdefABCDEF")) == 0:
			at += 5
		default:
			return c.expected(at, `an escape such as \\`)
		}
	}
	return c.expected(at, "a closing quote")
}
