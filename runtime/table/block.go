package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/table/internal/cell"
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
)

// A Block is some consecutive rows of one file, converted a column at a time.
//
// Each conversion takes an index into the source's Fields, and returns a value
// for each row, in a slice that the next block reuses. After a bad value the
// block ends at that row, so a later conversion can only find an earlier error.
// A column that another file of a column join has gives no values.
type Block struct {
	*recipe
	input   *input
	batch   *part.Batch
	columns []column
	len     int
	err     error
	text    int // bytes of strings made

	// The rest is for a block of [Block.Items].
	outer  *Block
	of     *column // of outer
	ends   []int   // by outer's row, where its items end
	found  []part.Item
	takers map[string][]int // by quoted key, the members that take it
}

// A column is the state of one field's conversion.
type column struct {
	*conversion
	*part.Column
	constant  *part.Column // stands in for the batch's where the file has none
	done      bool
	sentinels []float64 // the words for a missing value that are numbers
	missing   []bool
	inner     *Block

	// A cell that starts and ends with no odd byte is its own text, and not missing.
	odd    [256]uint8
	oddFor *part.Dialect

	ints      []int64
	uints     []uint64
	floats    []float64
	complexes []complex128
	strings   []string
	bools     []bool
	times     []time.Time
	texts     [][]byte
}

func newBlock(r *recipe, fields []*conversion, rows int) *Block {
	b := &Block{recipe: r, batch: part.NewBatch(len(fields), rows), columns: make([]column, len(fields))}
	for i := range b.columns {
		c := &b.columns[i]
		c.conversion, c.Column, c.missing = fields[i], &b.batch.Columns[i], make([]bool, rows)
		for _, word := range c.words {
			if x, err := strconv.ParseFloat(word, 64); err == nil {
				c.sentinels = append(c.sentinels, x, float64(float32(x)))
			}
		}
	}
	return b
}

// folderDialect has numbers in one spelling, whatever the files' is.
var folderDialect = &part.Dialect{Typed: true}

func (b *Block) reset() {
	b.len, b.err = b.batch.Len, nil
	for i := range b.columns {
		c, origin := &b.columns[i], &b.input.origins[i]
		if c.done, c.Column = false, &b.batch.Columns[i]; origin.place != inFolder && origin.place != absent {
			continue
		}
		if c.constant == nil {
			c.constant = &part.Column{Cells: make([]part.Cell, len(c.missing)), Dialect: folderDialect}
		}
		c.Column, c.constant.Data = c.constant, origin.value
		if cell := (part.Cell{To: uint32(len(origin.value))}); c.Cells[0] != cell {
			for row := range c.Cells {
				c.Cells[row] = cell
			}
		}
	}
}

// has reports whether a field has values in this block.
func (b *Block) has(field int) bool {
	if b.outer != nil {
		return b.len > 0
	}
	return b.input.origins[field].place != elsewhere
}

// root returns the block of the file's own rows.
func (b *Block) root() *Block {
	for b.outer != nil {
		b = b.outer
	}
	return b
}

// Path returns the file that the rows are from, as its pattern matched it.
func (b *Block) Path() string { return b.input.path }

// Missing reports whether a row has no value for a field that has been converted.
func (b *Block) Missing(field, row int) bool { return b.columns[field].missing[row] }

// Check takes the result of a row's UnmarshalText, and reports whether to go on.
func (b *Block) Check(field, row int, err error) bool {
	if err != nil {
		b.fail(&b.columns[field], row, fmt.Errorf("is refused by UnmarshalText: %w", err))
	}
	return err == nil
}

// convert makes sure that values holds a field's values, and returns them.
func convert[V any](b *Block, field int, values *[]V, fill func(c *column, values []V)) []V {
	c := &b.columns[field]
	if !b.has(field) {
		return nil
	}
	if len(*values) < len(c.missing) {
		*values = make([]V, len(c.missing))
	}
	if !c.done {
		c.done = true
		c.prepare(b.len)
		fill(c, (*values)[:b.len])
	}
	return (*values)[:b.len]
}

func (c *column) prepare(rows int) {
	clear(c.missing[:rows])
	if c.Storage != part.Cells {
		c.findMissing(rows)
		return
	}
	if c.Dialect.Nulls {
		copy(c.missing[:rows], c.Null)
	}
	if c.oddFor == c.Dialect {
		return
	}
	c.oddFor, c.odd = c.Dialect, [256]uint8{' ': first | last, '\t': first | last}
	c.odd[c.Dialect.Quote] |= first
	if c.Dialect.Unescape != nil { // An escape may be anywhere.
		for i := range c.odd {
			c.odd[i] |= first
		}
	}
	for _, word := range c.words {
		if word != "" {
			c.odd[word[0]] |= first
		}
	}
}

// The ends of a cell at which a byte is odd.
const first, last = 1, 2

// plain reports whether a cell is its own text, and not missing.
func (c *column) plain(s string) bool {
	return s != "" && c.odd[s[0]]&first|c.odd[s[len(s)-1]]&last == 0
}

// findMissing marks the nulls and the sentinel numbers of a typed column.
func (c *column) findMissing(rows int) {
	copy(c.missing[:rows], c.Null)
	for _, x := range c.sentinels {
		for i := range rows {
			switch c.Storage {
			case part.Ints:
				c.missing[i] = c.missing[i] || x == float64(c.Ints[i])
			case part.Uints:
				c.missing[i] = c.missing[i] || x == float64(c.Uints[i])
			case part.Floats:
				c.missing[i] = c.missing[i] || x == c.Floats[i]
			}
		}
	}
}

// view returns the column's data as a string, which must not be kept.
func (c *column) view() string { return unsafe.String(unsafe.SliceData(c.Data), len(c.Data)) }

// textAt returns a row's value as text, or marks it as missing. A typed value
// is spelt out, so that every storage can reach every kind by one set of rules.
func (c *column) textAt(row int) (text string, ok bool) {
	if c.missing[row] {
		return "", false
	}
	switch c.Storage {
	case part.Ints:
		return strconv.FormatInt(c.Ints[row], 10), true
	case part.Uints:
		return strconv.FormatUint(c.Uints[row], 10), true
	case part.Floats:
		text = strconv.FormatFloat(c.Floats[row], 'f', -1, 64)
		if !strings.ContainsAny(text, ".NI") {
			text += ".0"
		}
		return text, true
	case part.Bools:
		return strconv.FormatBool(c.Bools[row]), true
	case part.Times:
		return c.Times[row].Format(time.RFC3339Nano), true
	}
	text = c.view()[c.Cells[row].From:c.Cells[row].To]
	if c.plain(text) {
		return text, true
	}
	d := c.Dialect
	if d.Trim {
		text = strings.Trim(text, " \t")
	}
	quoted := d.Quote != 0 && text != "" && text[0] == d.Quote
	if quoted {
		text = d.Unquote(text)
	} else if d.Unescape != nil {
		text = d.Unescape(text)
	}
	bare, verbatim := text, c.Kind == String || c.Kind == Bytes
	if !verbatim && c.Kind != Text {
		bare = strings.TrimSpace(text)
	}
	if bare == "" && !(verbatim && (quoted && d.Typed || d.Nulls)) || slices.Contains(c.words, bare) {
		c.missing[row] = true
		return "", false
	}
	return text, true
}

// spelling returns how a row's number is spelt.
func (c *column) spelling(row int) cell.Numbers {
	if c.Storage != part.Cells || c.Dialect.Typed && c.Data[c.Cells[row].From] != c.Dialect.Quote {
		return cell.Numbers{Decimal: "."}
	}
	return c.numbers
}

var errMissing = errors.New("is missing")

// one converts a row's value by way of its text, and reports whether to go on.
func one[V any](b *Block, c *column, row int, value *V, parse func(string) (V, error)) bool {
	var zero V
	var err error
	if text, ok := c.textAt(row); ok {
		*value, err = parse(text)
	} else if *value = zero; !c.canBeMissing() {
		err = errMissing
	}
	if err != nil {
		b.fail(c, row, err)
	}
	return err == nil
}

// fail ends the block at a bad value.
func (b *Block) fail(c *column, row int, err error) {
	if row < b.len {
		b.end(c, row, c.complaint(row, err))
	}
}

// end ends this block at a row, and the outer blocks at the rows that hold it.
func (b *Block) end(c *column, row int, message string) {
	if row >= b.len {
		return
	}
	if b.len = row; b.outer != nil {
		if b.of.Kind == Struct {
			message = "key " + c.wanted().Text + ": " + message
		}
		b.outer.end(b.of, b.rowOf(row), message)
		return
	}
	field := slices.Index(b.fields, c.conversion)
	origin, line := b.input.origins[field], b.batch.Lines[row]
	name := cmp.Or(origin.column, c.wanted().Text)
	switch label := b.totalsLabel(row); {
	case origin.place == absent:
		b.err = part.Faultf(line, "column %s: other files have it, but not this one; make %s %s, or leave the file out", name, cmp.Or(c.title, "its field"), c.nullable())
	case origin.place == inFolder:
		b.err = fmt.Errorf("partition %s: %s", name, message)
	case label != "":
		b.err = &part.Fault{Line: line, Key: "comment", Value: label,
			Message: fmt.Sprintf("column %s: the row looks like a row of totals, so add comment: %q to skip it; otherwise, %s", name, label, message)}
	default:
		b.err = part.Faultf(line, "column %s: %s", name, message)
	}
}

// complaint says what is wrong with a row's value, and what to do.
func (c *column) complaint(row int, err error) string {
	text, _ := c.textAt(row)
	switch {
	case err == errMissing && c.title == "":
		return "the value is missing"
	case err == errMissing:
		return fmt.Sprintf("the value is missing; make %s %s", c.title, c.nullable())
	case err != cell.ErrSyntax:
		return part.Show(text) + " " + err.Error()
	}
	name, remedy := "a "+c.typeName(), fmt.Sprintf("list it under missing, and make %s %s", c.title, c.nullable())
	if c.Kind == Int {
		name = "an " + c.typeName()
	}
	if c.Storage == part.Cells && c.Dialect.Items != nil && strings.ContainsAny(c.view()[c.Cells[row].From:][:1], "[{") {
		remedy = "give the field a slice, map or struct type, or make it a string for the JSON text"
	} else if c.canBeMissing() || c.title == "" {
		remedy = "correct it, or list it under missing"
	}
	return fmt.Sprintf("%s is not %s; %s", part.Show(text), name, remedy)
}

var errEncoding = errors.New("is not UTF-8; name the file's encoding in the description, such as encoding: windows-1252")

func checkEncoding(s string) (string, error) {
	if !utf8.ValidString(s) {
		return "", errEncoding
	}
	return s, nil
}

var nan = math.NaN()
