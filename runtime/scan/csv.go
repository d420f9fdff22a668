package scan

import (
	"bufio"
	"encoding/csv"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/runtime/internal/imitate"
	"github.com/makeparallel/makeparallel/runtime/internal/reuse"
	"github.com/makeparallel/makeparallel/runtime/internal/source"
)

type csvFields struct {
	Comma, Comment                                           rune
	FieldsPerRecord                                          int
	LazyQuotes, TrimLeadingSpace, ReuseRecord, TrailingComma bool

	r       *bufio.Reader
	numLine int
	offset  int64
}

var fieldsOfCSV = imitate.Mirror[csvFields, csv.Reader]()

var spareRecords reuse.Pool

// RecordRows returns the records that are left as a source. A record that would come
// with an error is declined.
func RecordRows(r *csv.Reader) source.Source[Records] {
	fields := fieldsOfCSV(r)
	if fields == nil {
		return nil
	}
	in := bufferOf(fields.r)
	t := in.tape()
	return newRows[Records](recordReader{r, in, t}, t, &spareRecords)
}

type recordReader struct {
	*csv.Reader
	*buffer
	from *tape
}

// format leaves to the script the record that sets FieldsPerRecord.
func (r recordReader) format() (format, bool) {
	d := dialect{r.Comma, r.Comment, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace, r.ReuseRecord}
	ok := d.fields != 0 && d.comma != d.comment && separates(d.comma) && (d.comment == 0 || separates(d.comment))
	return format{kind: records, delim: '\n', limit: unlimited, csv: d}, ok && tapeOf(r.rd) == r.from
}

// separates reports whether encoding/csv allows c as a comma or comment.
func separates(c rune) bool {
	switch c {
	case 0, '"', '\r', '\n', utf8.RuneError:
		return false
	}
	return utf8.ValidRune(c)
}

func (r recordReader) replay(skipped int64, lines int) {
	fields := fieldsOfCSV(r.Reader)
	fields.offset += skipped
	fields.numLine += lines
	r.drop()
	_, _ = r.Read() // the cursor found the record sound
}
