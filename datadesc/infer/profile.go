package infer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/runtime/table"
)

// A column gathers what the files show, and then holds what was chosen.
type column struct {
	name string
	*shape
	absent    bool // from some files or rows
	partition bool
	known     atomic.Uint32 // its doubts so far, for the workers

	choice
}

// A summary is the shapes of one block's columns. It stands in the block's first
// row, so that it counts only if the rows do.
type summary struct {
	path   string
	shapes []shape
	gaps   bool // some lines between its rows are no rows
}

// wholeRow is the one column that JSON is read as, since its keys are not yet known.
const wholeRow = "row"

// profile reads every row, again whenever a fault shows that a key is needed.
func (d *draft) profile() error {
	d.gatherDialect()
	for {
		d.findColumns()
		d.candidates = d.findCandidates()
		err := d.read()
		note := d.cure(err)
		switch first := d.columns[0]; {
		case note != "":
			d.notef("%s", note)
		case err != nil && d.skip < d.commonTitles(): // They could pass for rows.
			d.skip = d.commonTitles()
		case err != nil:
			return err
		case d.format == datadesc.CSV && first.prose && !slices.Contains(d.comment, "# "):
			d.comment = append(d.comment, "# ", "// ")
			d.notef(`lines that start with "# " or "// " are taken for comments, and skipped; to read them, remove that from comment`)
		case d.format == datadesc.JSONL && !d.legacy && hasIllFormedKey(first.shape):
			d.legacy = true
		default:
			d.legacy = d.legacy || d.format != datadesc.Parquet && first.illFormed
			if d.gaps && d.format == datadesc.CSV && len(d.columns) == 1 {
				d.notef(`empty lines are skipped; in a table of one column, a missing value must be written as ""`)
			}
			d.preferComment()
			return d.spreadRow()
		}
	}
}

// gatherDialect joins what the files' starts have shown. Comments at the top are
// skipped by their number for now, since a later row may start as they do.
func (d *draft) gatherDialect() {
	first, noted := d.files[0], 0
	d.dialect = first.dialect
	for _, f := range d.files {
		d.legacy, d.backslash, d.noQuote = d.legacy || f.legacy, d.backslash || f.backslash, d.noQuote || f.noQuote
		marks := slices.Clip(f.comment)
		if d.skip = min(d.skip, f.skip); f.skip != first.skip && !strings.HasPrefix(first.names[0], "#") {
			d.skip, marks = 0, append(marks, f.mark, first.mark)
		}
		for _, mark := range marks {
			if mark != "" && !slices.Contains(d.comment, mark) {
				d.comment = append(slices.Clip(d.comment), mark)
			}
		}
		if f.notes != nil {
			if noted++; noted <= mostRepeats {
				d.notes = append(d.notes, f.notes...)
			}
		}
	}
	if first.doubtful {
		d.notef("%s:%d: the row is taken for the header; if it is data, set header: false and rename the columns", first.path, first.outline.Line)
	}
	if noted > mostRepeats {
		d.notef("%d more files have such notes", noted-mostRepeats)
	}
	for _, mark := range d.comment {
		d.notef("lines that start with %q are skipped; to read them, remove that from comment", mark)
	}
	if d.noHeader {
		d.skip = max(d.skip, d.commonTitles())
		d.notef("%s:%d: the first row looks like data, so the columns have made-up names; rename them in both the description and the struct", first.path, first.titles+1)
	}
	if d.units > 0 {
		d.notef("%s:%d: the row below the header is taken for units, and not read; if it is data, remove units", first.path, first.outline.Line+1)
	}
}

// commonTitles returns the number of lines above the table, or 0 if the files differ in it.
func (d *draft) commonTitles() int {
	titles := d.files[0].titles
	if d.format != datadesc.CSV || slices.ContainsFunc(d.files, func(f *file) bool { return f.titles != titles }) {
		return 0
	}
	return titles
}

// preferComment skips the comments at the top by their mark, where that is now
// known to skip no row. Later files may have more or fewer of them.
func (d *draft) preferComment() {
	first := d.files[0]
	if first.mark == "" || d.skip == 0 {
		return
	}
	if d.skip == first.skip && !d.columns[0].hashed && d.columns[0].words&(1<<slices.Index(missingWords, "#N/A")) == 0 && !strings.HasPrefix(d.columns[0].name, first.mark) &&
		first.outline.Sample[0][0] != "" && !slices.ContainsFunc(d.files, func(f *file) bool { return f.mark != first.mark || f.names[0] != first.names[0] }) {
		if d.skip = 0; !slices.Contains(d.comment, first.mark) {
			d.comment = append(d.comment, first.mark)
		}
	}
	d.notef("%s:1: the %s at the top %s taken for comments, and not read", first.path, count(first.skip, "line"), isOrAre(first.skip))
}

// findColumns lists the columns of all the files. As for the reader, names that
// are alike and never in one file are one column's.
func (d *draft) findColumns() {
	d.columns = nil
	if d.format == datadesc.JSONL {
		d.columns = []*column{{name: wholeRow, shape: newShape(nil)}}
		return
	}
	var headers []*file // that differ
	for _, f := range d.files {
		if len(headers) == 0 || f.format == datadesc.Parquet || !slices.Equal(f.names, headers[len(headers)-1].names) {
			headers = append(headers, f)
		}
	}
	in := map[string][]int{} // the headers that have each name
	for at, f := range headers {
		for _, name := range f.names {
			in[name] = append(in[name], at)
		}
	}
	byName, byFold, files := map[string]*column{}, map[string][]*column{}, map[*column]int{}
	for _, f := range headers {
		for i, name := range f.names {
			var declared *table.Type
			if f.format == datadesc.Parquet {
				if declared = f.outline.Types[i]; declared.Kind == table.GroupType {
					continue // Its members follow.
				}
			}
			c := byName[name]
			if c == nil {
				folded := table.Fold(name)
				if at := slices.IndexFunc(byFold[folded], func(c *column) bool {
					return table.Alike(c.name, name, f.outline.Nested) && !slices.ContainsFunc(in[name], func(at int) bool { return slices.Contains(in[c.name], at) })
				}); at >= 0 {
					c = byFold[folded][at]
				} else {
					c = &column{name: name, shape: newShape(declared)}
					d.columns, byFold[folded] = append(d.columns, c), append(byFold[folded], c)
				}
				byName[name] = c
			}
			if files[c]++; declared != nil {
				c.shape = newShape(unify(c.declared, declared))
			}
		}
	}
	for _, c := range d.columns {
		c.absent = files[c] < len(headers)
	}
	if d.columns == nil { // Reading then checks only that the files are whole.
		d.columns = []*column{{shape: newShape(nil)}}
	}
}

// unify returns a type that holds the values of two files' types. Text holds any.
func unify(a, b *table.Type) *table.Type {
	isNumber := func(t *table.Type) bool {
		return t.Kind == table.IntType || t.Kind == table.FloatType || t.Kind == table.DecimalType
	}
	switch {
	case a == b || b.Kind == table.NullType:
		return a
	case a.Kind == table.NullType:
		return b
	case isNumber(a) && isNumber(b):
		return &table.Type{Kind: max(a.Kind, b.Kind), Digits: max(a.Digits, b.Digits)}
	case a.Kind != b.Kind:
		if min(a.Kind, b.Kind) == table.TextType && max(a.Kind, b.Kind) == table.BytesType {
			return &table.Type{Kind: table.BytesType}
		}
		return mixed
	}
	both := &table.Type{Kind: a.Kind, Parts: slices.Clone(a.Parts), Names: slices.Clone(a.Names)}
	for i, part := range b.Parts {
		at := i
		if b.Kind == table.GroupType {
			if at = slices.Index(both.Names, b.Names[i]); at < 0 {
				both.Names, both.Parts = append(both.Names, b.Names[i]), append(both.Parts, part)
				continue
			}
		}
		both.Parts[at] = unify(both.Parts[at], part)
	}
	if a == mixed || b == mixed {
		return mixed
	}
	return both
}

// mixed stands for types that differ from file to file.
var mixed = &table.Type{Kind: table.TextType}

// reader returns a source of summaries, whose fields are the columns.
func (d *draft) reader(paths []string, columns []*column, tracked func(name string) bool) *table.Source[*summary] {
	var names []string
	for _, c := range columns {
		names = append(names, c.name)
	}
	s := d.source(paths, names)
	for _, c := range columns {
		if c.name != "" {
			s.Fields = append(s.Fields, table.Field{Column: c.name, Kind: table.String})
		}
	}
	s.Convert = func(block *table.Block, rows []*summary) {
		rows[0] = &summary{block.Path(), make([]shape, len(columns)), block.Line(len(rows)-1)-block.Line(0) >= len(rows)}
		var raws []*table.Column
		for i, c := range columns {
			found := &rows[0].shapes[i]
			if found.init(c.declared, doubt(c.known.Load())); c.name == "" {
				continue
			}
			raw := block.Raw(len(raws))
			if raws = append(raws, raw); d.format != datadesc.JSONL {
				found.tracked = tracked(c.name)
				found.addColumn(raw, len(rows))
			} else if !found.addRows(raw, len(rows), tracked) {
				block.Check(0, 0, errDamaged)
			}
		}
		if d.format != datadesc.Parquet {
			rows[0].shapes[0].illFormed = !d.legacy && !isUTF8(raws, len(rows))
		}
	}
	return s
}

func (d *draft) read() error {
	tracked := func(name string) bool { return d.candidates[name] != nil && !d.candidates[name].refuted.Load() }
	err := d.reader(d.paths(), d.columns, tracked).Scan(func(rows []*summary) func() {
		var found []*summary
		for _, row := range rows {
			if row != nil {
				found = append(found, row)
			}
		}
		return func() {
			for _, summary := range found {
				d.gaps = d.gaps || summary.gaps
				for i, c := range d.columns {
					c.merge(&summary.shapes[i], mostColumns)
					c.known.Store(uint32(c.doubts()))
				}
				for name, s := range d.tracked(summary, d.columns) {
					d.candidates[name].claim(s, summary.path)
				}
			}
		}
	})
	if err != nil && d.format == datadesc.JSONL { // The reader's own check says where and why.
		check := d.source(d.paths(), nil)
		check.Convert = func(*table.Block, []*summary) {}
		return cmp.Or(check.Scan(func([]*summary) func() { return nil }), err)
	}
	return err
}

var errDamaged = errors.New("not valid JSON")

func hasIllFormedKey(s *shape) bool {
	return s != nil && (hasIllFormedKey(s.element) || hasIllFormedKey(s.entries) ||
		slices.ContainsFunc(s.members, func(m *member) bool { return !utf8.ValidString(m.name) || hasIllFormedKey(&m.shape) }))
}

// spreadRow makes a column of each key of JSON rows, and of each key inside
// those that are objects with a fixed set of them.
func (d *draft) spreadRow() error {
	if d.format != datadesc.JSONL {
		return nil
	}
	row := d.columns[0].shape
	if row.entries != nil {
		return fmt.Errorf("%s: the rows have more than %d different keys, so those are data and not columns; make each a row, as jq -c 'to_entries[]' does", d.files[0].path, mostColumns)
	}
	// An object stays whole if one of its paths would be spelt as another key is.
	d.columns = nil
	var spread func(prefix string, object *shape, absent bool)
	spread = func(prefix string, object *shape, absent bool) {
		if object.twice {
			d.notef("some rows have a key twice, which is an error if the script uses it")
		}
		prefixes := map[string]bool{}
		for _, m := range object.members {
			if before, _, found := strings.Cut(m.name, "."); found {
				prefixes[before] = true
			}
		}
		for _, m := range object.members {
			absent := absent || m.count < object.objects
			if m.forms == objectForm && m.isRecord() && !prefixes[m.name] && m.name != "" && !strings.Contains(m.name, ".") {
				spread(prefix+m.name+".", &m.shape, absent || m.null)
			} else {
				d.columns = append(d.columns, &column{name: prefix + m.name, shape: &m.shape, absent: absent})
			}
		}
	}
	spread("", row, false)
	return nil
}

// isRecord reports whether objects have a fixed set of keys, as opposed to keys
// that are data, such as dates and numbers.
func (s *shape) isRecord() bool {
	return len(s.members) > 0 && slices.ContainsFunc(s.members, func(m *member) bool { return m.name != "" && m.name[0]-'0' > 9 })
}
