// Package infer drafts a data description and a row type from data files.
//
// It reads every row, with the reader that the generated program will use,
// because the only missing value may be far down. What the files leave open,
// such as the order of day and month, it reports and does not choose.
package infer

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"

	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/runtime/table"
	"github.com/makeparallel/makeparallel/runtime/table/delimited"
	tablegzip "github.com/makeparallel/makeparallel/runtime/table/gzip"
	"github.com/makeparallel/makeparallel/runtime/table/jsonl"
	"github.com/makeparallel/makeparallel/runtime/table/parquet"
	tablezstd "github.com/makeparallel/makeparallel/runtime/table/zstd"
)

// A Result is a draft.
type Result struct {
	YAML  string   // the description
	Go    string   // a script that declares the rows, and counts them
	Notes []string // what the user should check or decide
}

// Text returns the description with the script in a closing comment, so that
// it can be saved as it is.
func (r *Result) Text() string {
	var text strings.Builder
	text.WriteString(r.YAML + "\n# A script to start from:\n#\n")
	for line := range strings.Lines(r.Go) {
		text.WriteString(strings.TrimRight("# "+line, " \n") + "\n")
	}
	return text.String()
}

// A draft is what is known of a source so far.
type draft struct {
	patterns []string
	paths    []string
	format   datadesc.Format
	packed   []datadesc.Compression

	delimiter string
	noHeader  bool
	skip      int
	legacy    bool // the text is not UTF-8

	columns  []*column
	spelling spelling
	splitBy  *column
	notes    []string
}

func (d *draft) notef(format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf(format, args...))
}

// Draft describes the files, which are paths or patterns, as one source.
func Draft(files []string) (*Result, error) {
	if len(files) == 0 {
		return nil, errors.New("name the files to describe")
	}
	d, err := attempt(files, false)
	// Any one-byte encoding will do to find the types.
	if errors.Is(err, errLegacy) || err != nil && strings.Contains(err.Error(), "is not UTF-8") {
		d, err = attempt(files, true)
	}
	if err != nil {
		return nil, err
	}
	d.chooseTypes()
	d.chooseSplit()
	return d.write()
}

var errLegacy = errors.New("the header is not UTF-8")

func attempt(files []string, legacy bool) (*draft, error) {
	d := &draft{legacy: legacy}
	for _, file := range files {
		d.patterns = append(d.patterns, strings.ReplaceAll(file, "$", "$$"))
	}
	var err error
	if d.paths, err = table.Expand("describe", d.patterns); err != nil {
		return nil, err
	}
	if err := d.findFormat(); err != nil {
		return nil, err
	}
	titles, err := d.findColumns()
	if err != nil {
		return nil, err
	}
	// Titles need no key, unless they could pass for rows.
	if err = d.profile(); err != nil && titles > 0 && !strings.Contains(err.Error(), "is not UTF-8") {
		d.skip = titles
		d.notef("the first %d lines seem to be titles, and are skipped", titles)
		if _, err = d.findColumns(); err == nil {
			err = d.profile()
		}
	}
	return d, err
}

// findFormat goes by content, as the reader does for compression.
func (d *draft) findFormat() error {
	for _, path := range d.paths {
		head, packed, err := readHead(path)
		if err != nil {
			return err
		}
		if packed != "" && !slices.Contains(d.packed, packed) {
			d.packed = append(d.packed, packed)
		}
		// Without its zeros and its mark, UTF-16 starts as UTF-8 does.
		text := bytes.TrimLeft(bytes.ReplaceAll(head, []byte{0}, nil), "\xef\xbb\xbf\xff\xfe\ufeff \t\r\n")
		switch {
		case d.format != "" || len(text) == 0:
		case bytes.HasPrefix(head, []byte("PAR1")):
			d.format = datadesc.Parquet
		case bytes.Contains(head, []byte{0, 0, 0}):
			// The reader knows archives and the like by name.
			if _, err := d.source().Outlines(); err != nil && strings.HasPrefix(err.Error(), path+": the file is ") {
				return err
			}
			return fmt.Errorf("%s: the file seems to be binary, and only its maker knows its records; describe them with format: binary", path)
		case text[0] == '{', text[0] == '[' && bytes.HasPrefix(bytes.TrimSpace(text[1:]), []byte("{")):
			d.format = datadesc.JSONL
		default:
			d.format = datadesc.CSV
		}
	}
	if d.format == "" {
		return fmt.Errorf("%s: the file is empty, so there is nothing to describe", d.paths[0])
	}
	return nil
}

// readHead returns the start of a file's content. Damage is left for the reader to report.
func readHead(path string) (head []byte, packed datadesc.Compression, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, "", fmt.Errorf("%s: cannot be read twice, as describing it takes; save it as a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	buffered := bufio.NewReader(file)
	var content io.Reader = buffered
	switch mark, _ := buffered.Peek(4); {
	case bytes.HasPrefix(mark, []byte("\x1f\x8b")):
		packed = datadesc.Gzip
		if content, err = gzip.NewReader(buffered); err != nil {
			return nil, "", fmt.Errorf("%s: %w", path, err)
		}
	case string(mark) == "\x28\xb5\x2f\xfd", bytes.HasSuffix(mark, []byte("\x2a\x4d\x18")):
		decoder, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, "", fmt.Errorf("%s: %w", path, err)
		}
		defer decoder.Close()
		content, packed = decoder, datadesc.Zstd
	}
	head, err = io.ReadAll(io.LimitReader(content, 512))
	if len(head) == 0 && err != nil {
		return nil, "", fmt.Errorf("%s: %w", path, err)
	}
	return head, packed, nil
}

// source returns a reader of the files as they are now understood.
func (d *draft) source() *table.Source[*summary] {
	s := &table.Source[*summary]{
		Variable: "describe", Files: d.patterns,
		Decoders: []table.Decoder{tablegzip.Decoder(), tablezstd.Decoder()},
	}
	encoding := ""
	if d.legacy {
		encoding = "windows-1252"
	}
	switch d.format {
	case datadesc.Parquet:
		s.Format = &parquet.Format{}
	case datadesc.JSONL:
		s.Format = &jsonl.Format{Encoding: encoding}
	default:
		// A row of totals is let through here, for the program to ask about.
		format := &delimited.Format{NoHeader: d.noHeader, Skip: d.skip, Delimiter: d.delimiter, Encoding: encoding, Comment: []string{}}
		if s.Format = format; d.noHeader {
			for _, c := range d.columns {
				format.Names = append(format.Names, c.name)
			}
		}
	}
	return s
}

// findColumns also returns the number of lines that seem to be above the table.
func (d *draft) findColumns() (titles int, err error) {
	d.columns, d.noHeader = nil, false
	outlines, err := d.source().Outlines()
	if err != nil {
		return 0, err
	}
	outlines = slices.DeleteFunc(outlines, func(o table.Outline) bool { return o.Names == nil })
	if len(outlines) == 0 {
		return 0, fmt.Errorf("%s: the file has no columns, so there is nothing to describe", d.paths[0])
	}
	first := outlines[0]
	if !d.legacy && !utf8.ValidString(strings.Join(first.Names, ",")) {
		return 0, errLegacy
	}
	d.delimiter = first.Delimiter
	if d.noHeader = d.format == datadesc.CSV && looksLikeData(first.Names); d.noHeader {
		for i := range first.Width {
			d.columns = append(d.columns, &column{name: fmt.Sprint("column", i+1)})
		}
		if d.skip == 0 {
			d.notef("the first row looks like data, so the columns have made-up names; rename them in both the description and the struct")
		}
		return first.Skip, nil
	}

	names := first.Names
	for _, o := range outlines[1:] {
		for _, name := range o.Names {
			if !hasName(names, name) {
				names = append(names, name)
			}
		}
	}
	for i, name := range names {
		switch {
		case name == "" || name == "-":
			d.notef("column %d has no name, and is left out", i+1)
		case slices.Contains(names[:i], name):
		case slices.Contains(names[i+1:], name):
			d.notef("the columns named %q are left out, since no field can tell them apart", name)
		case d.format != datadesc.JSONL && slices.ContainsFunc(outlines, func(o table.Outline) bool { return !hasName(o.Names, name) }):
			d.notef("column %q is not in every file, and is left out", name)
		default:
			d.columns = append(d.columns, &column{name: name})
		}
	}
	if len(d.columns) == 0 {
		return 0, errors.New("no column is in all the files; describe each kind of file alone")
	}
	return first.Skip, nil
}

func hasName(names []string, name string) bool {
	return slices.Contains(names, name) || slices.ContainsFunc(names, func(n string) bool { return table.Fold(n) == table.Fold(name) })
}

// looksLikeData reports whether a first row has a number or a time. Rising
// years beside a word are taken for the header of a wide table.
func looksLikeData(row []string) bool {
	var values []string
	for _, text := range row {
		e := newEvidence()
		if e.add(text); e.values > 0 && e.digits && (e.spellings != 0 || e.iso || e.layouts != 0) {
			values = append(values, text)
		}
	}
	isYear := func(s string) bool {
		return len(s) == 4 && "1500" <= s && s <= "2200" && strings.Trim(s, "0123456789") == ""
	}
	years := len(values) > 1 && len(values) < len(row) && slices.IsSorted(values) && values[0] != values[1] &&
		!slices.ContainsFunc(values, func(s string) bool { return !isYear(s) })
	return len(values) > 0 && !years
}
