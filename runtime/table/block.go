package table

import (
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
// A column that this file of a column join lacks has no values.
type Block struct {
	*recipe
	input   *input
	batch   *part.Batch
	columns []column
	len     int
	err     error
	text    int // bytes of strings made
}

// A column is the state of one field's conversion.
type column struct {
	*Field
	*part.Column
	done    bool
	words   []string  // that stand for no value
	numbers []float64 // the words that are numbers
	missing []bool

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

func newBlock(r *recipe, rows int) *Block {
	b := &Block{recipe: r, batch: part.NewBatch(len(r.fields), rows), columns: make([]column, len(r.fields))}
	for i := range b.columns {
		c := &b.columns[i]
		c.Field, c.Column, c.missing = &r.fields[i], &b.batch.Columns[i], make([]bool, rows)
		c.words = slices.Concat(r.missing, c.Field.Missing)
		for _, word := range c.words {
			if x, err := strconv.ParseFloat(word, 64); err == nil {
				c.numbers = append(c.numbers, x, float64(float32(x)))
			}
		}
	}
	return b
}

func (b *Block) reset() {
	b.len, b.err = b.batch.Len, nil
	for i := range b.columns {
		b.columns[i].done = false
	}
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
	if b.input.Index[field] < 0 {
		return nil
	}
	if *values == nil {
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
	for _, x := range c.numbers {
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
	}
	bare := text
	if c.Kind != String && c.Kind != Text {
		bare = strings.TrimSpace(text)
	}
	if bare == "" && !(c.Kind == String && (quoted && d.Typed || d.Nulls)) || slices.Contains(c.words, bare) {
		c.missing[row] = true
		return "", false
	}
	return text, true
}

// spelling returns how a row's number is spelt.
func (b *Block) spelling(c *column, row int) cell.Numbers {
	if c.Storage != part.Cells || c.Dialect.Typed && c.Data[c.Cells[row].From] != c.Dialect.Quote {
		return cell.Numbers{Decimal: "."}
	}
	return b.numbers
}

var errMissing = errors.New("is missing")

// one converts a row's value by way of its text, and reports whether to go on.
func one[V any](b *Block, c *column, row int, value *V, parse func(string) (V, error)) bool {
	var zero V
	var err error
	if text, ok := c.textAt(row); ok {
		*value, err = parse(text)
	} else if *value = zero; !c.Pointer && c.Kind != Float && c.Kind != Complex && c.Kind != String {
		err = errMissing
	}
	if err != nil {
		b.fail(c, row, err)
	}
	return err == nil
}

// fail ends the block at a bad value.
func (b *Block) fail(c *column, row int, err error) {
	if row >= b.len {
		return
	}
	text, _ := c.textAt(row)
	name := c.typeName()
	message := part.Show(text) + " " + err.Error()
	switch {
	case err == errMissing && c.Name == "":
		message = "the value is missing"
	case err == errMissing:
		message = fmt.Sprintf("the value is missing; make %s %s", c.Name, c.nullable())
	case err == cell.ErrSyntax:
		article := "a"
		if name[0] == 'i' {
			article = "an"
		}
		message = fmt.Sprintf("%s is not %s %s; ", part.Show(text), article, name)
		if c.Pointer || c.Kind == Float || c.Kind == Complex || c.Name == "" {
			message += "correct it, or list it under missing"
		} else {
			message += fmt.Sprintf("list it under missing, and make %s %s", c.Name, c.nullable())
		}
	}
	if label := b.totalsLabel(row); label != "" {
		message += fmt.Sprintf(" (if this is a row of totals, add comment: %q)", label)
	}
	b.len = row
	b.err = part.Faultf(b.batch.Lines[row], "column %s: %s", b.columnName(c), message)
}

// columnName prefers the file's own spelling.
func (b *Block) columnName(c *column) string {
	name, names := c.Field.Column, b.input.Names
	if i := slices.IndexFunc(names, func(n string) bool { return Fold(n) == Fold(name) }); i >= 0 && !slices.Contains(names, name) {
		return names[i]
	}
	return name
}

func (f *Field) typeName() string {
	name := [...]string{Int: "int", Uint: "uint", Float: "float", Complex: "complex", String: "string", Bool: "bool", Time: "time.Time", Text: "text"}[f.Kind]
	if f.Bits != 0 {
		name += strconv.Itoa(f.Bits)
	}
	return name
}

// nullable names the types that could take the field's missing values.
func (f *Field) nullable() string {
	switch f.Kind {
	case Int, Uint:
		return "a float64 or *" + f.typeName()
	case Text:
		return "a pointer"
	}
	return "a *" + f.typeName()
}

var errEncoding = errors.New("is not UTF-8; name the file's encoding in the description, such as encoding: windows-1252")

func checkEncoding(s string) (string, error) {
	if !utf8.ValidString(s) {
		return "", errEncoding
	}
	return s, nil
}

var nan = math.NaN()
