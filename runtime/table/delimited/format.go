// Package delimited reads CSV and its relatives, as people and spreadsheets
// save them.
//
// A cell that starts with the quote runs to the next lone quote, and may hold
// delimiters, line ends and doubled quotes. Elsewhere a quote is an ordinary
// character. Rows with nothing in any cell are skipped, and so are those that
// repeat the header. All other rows of a file have equally many cells.
package delimited

import (
	"github.com/makeparallel/makeparallel/runtime/table/internal/part"
	"github.com/makeparallel/makeparallel/runtime/table/internal/transcode"
)

// A Format describes delimited text. The zero value suits a file with a header.
type Format struct {
	Names    []string // of a file with no header; by default 1, 2, 3...
	NoHeader bool
	RowNames string // names a first column that the header leaves out
	Units    int    // rows below the header that hold no data
	Skip     int    // lines above the table

	Delimiter  string // the first to try; " " stands for any run of spaces and tabs
	Quote      string // by default "
	NoQuote    bool
	Backslash  bool // a backslash escapes the character after it
	NoTrim     bool // spaces around an unquoted cell are part of it
	Comment    []string
	KeepTotals bool // a last row of totals is a row, and no error
	Encoding   transcode.Encoding
}

// Open finds the file's delimiter and header. It is for package table.
func (f *Format) Open(file *part.File, want *part.Want) (*part.Table, error) {
	if err := transcode.Apply(file, f.Encoding); err != nil {
		return nil, err
	}
	var h *header
	lines, err := file.Survey(want.MaxRecord, func(t *part.Text) (err error) {
		h, err = f.findHeader(t, want)
		return err
	})
	if err != nil || h == nil {
		return &part.Table{}, err
	}
	table := &part.Table{
		Outline: part.Outline{Names: h.names, Delimiter: string(rune(h.delimiter)), Line: h.line + 1, Titles: h.titles, Sample: h.sample},
		Lines:   lines, Doubt: h.doubt, RefuseTotals: !f.KeepTotals,
	}
	table.Select = func(selection part.Selection) part.Parts {
		l := &layout{header: h, plain: want.Plain}
		for column, at := range selection.Index {
			if at >= 0 {
				l.picks = append(l.picks, pick{column, at})
			}
		}
		records := &part.Records{Cutter: func() part.Cutter { return &cutter{layout: l} }, Whole: l.whole, Dialect: l.dialect()}
		return records.Divide(file, want)
	}
	return table, nil
}
