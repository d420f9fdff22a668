package infer

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/runtime/table"
	"github.com/makeparallel/makeparallel/runtime/table/bzip2"
	"github.com/makeparallel/makeparallel/runtime/table/charset"
	"github.com/makeparallel/makeparallel/runtime/table/delimited"
	"github.com/makeparallel/makeparallel/runtime/table/gzip"
	"github.com/makeparallel/makeparallel/runtime/table/jsonl"
	"github.com/makeparallel/makeparallel/runtime/table/parquet"
	"github.com/makeparallel/makeparallel/runtime/table/zstd"
)

// A file is what the start of one input shows.
type file struct {
	path        string
	compression datadesc.Compression
	dialect     // its format is empty if the file is
	outline     table.Outline
	names       []string // of its columns, each different

	mark     string // that starts the comments at its top, if it has any
	titles   int    // lines above the table, those comments included
	doubtful bool   // its header may be a row of data
	notes    []string
}

// A dialect is the keys that say how to get cells from a file.
type dialect struct {
	format    datadesc.Format
	legacy    bool // the text is not UTF-8
	delimiter string
	noHeader  bool
	rowNames  bool
	backslash bool
	noQuote   bool
	units     int
	skip      int
	comment   []string
}

var decoders = []table.Decoder{gzip.Decoder(), zstd.Decoder(), bzip2.Decoder()}

// source returns a reader of some files. Names are for those with no header.
func (d *dialect) source(paths, names []string) *table.Source[*summary] {
	s := &table.Source[*summary]{Variable: "describe", Decoders: decoders, LeastRows: 64}
	for _, path := range paths {
		s.Files = append(s.Files, literal(path))
	}
	encoding := charset.Named("utf-8")
	if d.legacy {
		encoding = charset.Named("latin1") // It gives every byte a meaning, which will do to find the types.
	}
	switch d.format {
	case datadesc.Parquet:
		s.Format = &parquet.Format{}
	case datadesc.JSONL:
		s.Format = &jsonl.Format{Encoding: encoding, Comment: d.comment, WholeRows: names != nil}
	default:
		format := &delimited.Format{
			NoHeader: d.noHeader, Skip: d.skip, Units: d.units, Comment: d.comment,
			Delimiter: d.delimiter, NoQuote: d.noQuote, Backslash: d.backslash, Encoding: encoding,
		}
		if s.Format = format; d.noHeader {
			format.Names = names
		} else if d.rowNames {
			format.RowNames = rowNames
		}
	}
	return s
}

const rowNames = "row"

// literal returns the pattern for a path. A pattern that names a file is taken as it is.
func literal(path string) string { return strings.ReplaceAll(path, "$", "$$") }

// cure adds the key that a fault names, where that is safe to assume, and returns
// a note about it. It returns "" if it has changed nothing.
func (d *dialect) cure(err error) (note string) {
	var fault *table.Fault
	if !errors.As(err, &fault) {
		return ""
	}
	place, _, _ := strings.Cut(err.Error(), ": "+fault.Message)
	switch {
	case fault.Key == "comment" && !slices.Contains(d.comment, fault.Value):
		d.comment = append(slices.Clip(d.comment), fault.Value)
		what := "is no row"
		if strings.Contains(table.Fold(fault.Value), "total") {
			what = "looks like a row of totals"
		}
		return fmt.Sprintf("%s: the line %s, so all lines that start with %q are skipped; to read them, remove that from comment", place, what, fault.Value)
	case fault.Key == "escape" && !d.backslash:
		d.backslash = true
		return place + ": a backslash seems to escape the character after it, and is dropped there; see escape"
	case fault.Key == "quote" && !d.noQuote && (d.delimiter == "\t" || d.delimiter == "|"): // Such files are seldom quoted.
		d.noQuote = true
		return place + ": quotes do not pair up, so they are taken for ordinary characters; see quote"
	}
	return ""
}

// look reads the start of a file. It goes by content, as the reader does for compression.
func look(path string) (*file, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: cannot be read twice, as describing it takes; save it as a file", path)
	}
	f := &file{path: path}
	var head, text []byte
	for size := 16 << 10; size <= 16<<20; size *= 32 {
		var compression string
		var err error
		if head, compression, err = table.Head(path, decoders, size); err != nil {
			return nil, err
		}
		f.compression = datadesc.Compression(compression)
		text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), head)
		if text = f.cutComments(text); len(head) < size || len(text) > size/8 {
			break
		}
	}
	switch start := bytes.TrimLeft(text, " \t\r\n"); {
	case len(start) == 0:
		return f, nil
	case bytes.HasPrefix(head, []byte("PAR1")):
		f.format = datadesc.Parquet
	case bytes.Contains(text[:min(len(text), 512)], []byte{0, 0, 0}):
		// The reader knows archives and the like by name.
		if err := f.readOutline(); err != nil && strings.HasPrefix(err.Error(), path+": the file is ") {
			return nil, err
		}
		return nil, fmt.Errorf("%s: the file seems to be binary, and only its maker knows its records; describe them with format: binary", path)
	case isJSON(start), strings.Contains(strings.ToLower(filepath.Base(path)), ".json") && bytes.ContainsAny(start[:1], "[{"):
		if f.format = datadesc.JSONL; f.mark != "" {
			f.comment = []string{f.mark}
		}
	default:
		f.format = datadesc.CSV
		return f, f.lookAtText(text)
	}
	err := f.readOutline()
	f.names = f.outline.Names
	return f, err
}

// isJSON tells rows of JSON from text such as [id],[name] or {1b4e28ba-2fa1},7.
func isJSON(text []byte) bool {
	next := func() byte {
		if text = bytes.TrimLeft(text, " \t\r\n"); len(text) == 0 {
			return 0
		}
		c := text[0]
		text = text[1:]
		return c
	}
	first, second := next(), next()
	return first == '{' && (second == '"' || second == '}') || first == '[' && (second == '{' || second == ']' || second == '[')
}

// cutComments counts the comments and blank lines at the top, and returns what follows.
func (f *file) cutComments(text []byte) []byte {
	f.mark, f.titles = "", 0
	for _, mark := range []string{"#", "//", "% ", "```"} {
		rest, after, lines, comments := text, text, 0, 0
		for len(rest) > 0 && (bytes.HasPrefix(rest, []byte(mark)) || rest[0] == '\r' || rest[0] == '\n') {
			comment := rest[0] == mark[0]
			end := bytes.IndexAny(rest, "\r\n")
			if end < 0 {
				end = len(rest) - 1
			} else if bytes.HasPrefix(rest[end:], []byte("\r\n")) {
				end++
			}
			if rest, lines = rest[end+1:], lines+1; comment {
				after, comments = rest, lines
			}
		}
		// If nothing else is there, the mark starts the rows' own first cells.
		if comments > 0 && len(rest) > 0 {
			f.mark, f.titles = mark, comments
			return after
		} else if comments > 0 {
			f.mark = ""
			return text[:min(len(text), 1<<10)]
		}
	}
	return text
}

func (f *file) readOutline() error {
	for {
		outlines, err := f.source([]string{f.path}, nil).Outlines()
		if err == nil {
			f.outline = outlines[0]
			if f.legacy || f.format == datadesc.Parquet || utf8.ValidString(strings.Join(f.outline.Names, ",")) {
				return nil
			}
			f.legacy = true
		} else if note := f.cure(err); note != "" {
			f.notes = append(f.notes, note)
		} else {
			return err
		}
	}
}

// lookAtText finds the delimiter, the titles and the header of delimited text.
func (f *file) lookAtText(text []byte) error {
	f.skip = f.titles
	if err := f.findDelimiter(text); err != nil {
		return err
	}
	if f.outline.Names == nil { // It has only delimiters.
		f.format = ""
		return nil
	}
	verdict := judgeHeader(f.outline.Sample)
	if f.mark == "#" && verdict != isHeader {
		verdict = f.tryLastComment(verdict)
	}
	if f.hasRowNames(text) {
		f.rowNames, verdict = true, isHeader
		f.notes = append(f.notes, fmt.Sprintf("%s:%d: the header has one cell fewer than the rows, so the first column is taken for row names", f.path, f.outline.Line))
		if err := f.readOutline(); err != nil {
			return err
		}
	}
	rows, comments := f.outline.Sample, f.skip
	f.titles = max(f.titles, f.outline.Titles)
	switch verdict {
	case isData:
		f.noHeader = true
		f.findFirstRow()
		for i := range rows[0] {
			f.names = append(f.names, fmt.Sprint("column", i+1))
		}
	default:
		f.names, f.doubtful = numbered(rows), verdict == mayBeHeader
		switch {
		case len(rows) < 3 || !delimited.LooksLikeUnits(rows[1], rows[2:]):
		case rows[1][0] == "" || strings.ContainsAny(strings.Join(rows[1], ""), "(["):
			f.units = 1
		default:
			f.notes = append(f.notes, fmt.Sprintf("%s:%d: the row has words above numbers, and is read as data; add units: 1 if it holds units, or remove the line above if it is the header",
				f.path, f.outline.Line+1))
		}
	}
	if f.titles > comments {
		f.notes = append(f.notes, fmt.Sprintf("%s:%d: the %s above the table %s taken for titles, and not read", f.path, comments+1, count(f.titles-comments, "line"), isOrAre(f.titles-comments)))
	}
	return nil
}

func count(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}

func isOrAre(n int) string {
	if n == 1 {
		return "is"
	}
	return "are"
}

// findDelimiter tries runs of spaces where the usual delimiters find one column.
// Names and addresses have spaces too, so numbers or quotes must confirm it.
func (f *file) findDelimiter(text []byte) error {
	err := f.readOutline()
	if rows := f.outline.Sample; err == nil && len(rows) > 0 && len(rows[len(rows)-1]) > 1 {
		f.delimiter = f.outline.Delimiter
		return nil
	}
	spaced := *f
	if spaced.delimiter = " "; spaced.readOutline() == nil && len(spaced.outline.Sample) > 1 && spaced.outline.Delimiter == " " && spaced.outline.Titles == 0 {
		rows := spaced.outline.Sample
		width := len(rows[1])
		even := width > 1 && (len(rows[0]) == width || len(rows[0]) == width-1 && text[0] == '"') && !slices.ContainsFunc(rows[1:], func(row []string) bool { return len(row) != width })
		numbers := 0
		for _, class := range classesOf(rows[1:], width) {
			if class == numberClass {
				numbers++
			}
		}
		if even && (text[0] == '"' || numbers > 0 && (len(rows[0]) == width && judgeHeader(rows) == isHeader || 2*numbers >= width)) {
			*f = spaced
			return nil
		}
	}
	f.delimiter = f.outline.Delimiter
	return err
}

// tryLastComment takes a line such as "#chrom,start" for the header, if it fits
// the table and reads as names and not as prose.
func (f *file) tryLastComment(verdict verdict) verdict {
	above := *f
	above.skip--
	if above.readOutline() != nil || above.outline.Titles > 0 || len(above.outline.Sample) < 2 {
		return verdict
	}
	row := above.outline.Sample[0]
	tight := !strings.HasPrefix(row[0], "# ")
	prose := slices.ContainsFunc(row, func(cell string) bool { return strings.ContainsAny(strings.TrimPrefix(cell, "# "), " :=") })
	if len(row) != len(above.outline.Sample[1]) || !tight && (prose || verdict != isData) || len(row) == 1 && prose {
		return verdict
	}
	if *f = above; f.skip == 0 {
		f.mark = ""
	}
	f.titles = f.skip
	return judgeHeader(f.outline.Sample)
}

// hasRowNames reports whether the header lacks its first cell, as R writes it.
// Rows with a comma too many look the same, but R puts its names in quotes.
func (f *file) hasRowNames(text []byte) bool {
	rows := f.outline.Sample
	if len(rows) < 2 || f.delimiter == "," && text[0] != '"' || slices.ContainsFunc(rows[1:], func(row []string) bool { return len(row) != len(rows[0])+1 }) {
		return false
	}
	return slices.ContainsFunc(rows[1:], func(row []string) bool { return row[len(row)-1] != "" })
}

// findFirstRow takes back the titles that are only sparse rows of a table with no header.
func (f *file) findFirstRow() {
	width := len(f.outline.Sample[0])
	classes := classesOf(f.outline.Sample, width)
	for above := *f; above.skip < f.titles; above.skip++ {
		if above.readOutline() != nil || len(above.outline.Sample) == 0 {
			continue
		}
		row, typed := above.outline.Sample[0], false
		fits := len(row) == width
		for i, class := range classesOf([][]string{row}, min(len(row), width)) {
			fits, typed = fits && (class == noClass || class == classes[i]), typed || class > textClass
		}
		if fits && typed {
			f.titles = above.skip
		}
	}
}

// numbered returns a header's names, with those that are repeated or empty told
// apart as the reader does it: X, X#2, #1.
func numbered(rows [][]string) []string {
	names := slices.Clone(rows[0])
	for len(rows) > 1 && len(names) > len(rows[1]) && names[len(names)-1] == "" {
		names = names[:len(names)-1] // Only the header ends with a delimiter.
	}
	seen := map[string]int{}
	for i, name := range names {
		// A tag cannot name the column "-", since that means none.
		if seen[name]++; seen[name] > 1 || name == "" || name == "-" {
			names[i] += "#" + strconv.Itoa(seen[name])
		}
	}
	return names
}
