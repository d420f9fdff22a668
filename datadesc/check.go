package datadesc

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/suggest"
	"github.com/makeparallel/makeparallel/internal/yamlcheck"
	"github.com/makeparallel/makeparallel/runtime/table"
)

// appliesTo lists the keys that suit only some formats. Elsewhere they would
// be ignored, which hides a misunderstanding.
var appliesTo = map[string][]Format{
	"header":      {CSV, Fixed},
	"row_names":   {CSV},
	"escape":      {CSV},
	"units":       {CSV, Fixed},
	"skip":        {CSV, Fixed, JSONL},
	"delimiter":   {CSV},
	"quote":       {CSV},
	"comment":     {CSV, Fixed, JSONL},
	"trim":        {CSV, Fixed},
	"encoding":    {CSV, Fixed, JSONL},
	"max_record":  {CSV, Fixed, JSONL},
	"header_size": {Binary},
	"record_size": {Binary},
	"byte_order":  {Binary},
	"offset":      {Fixed, Binary},
	"width":       {Fixed, Binary},
}

// check fills in the defaults, and refuses keys that contradict each other.
func (s *sourceReader) check() {
	if s.Reader != nil {
		for name, entry := range s.keys {
			if name != "reader" && name != "files" && s.fields()[name] != nil {
				entry.Key.Errorf("%s has no effect on a source with a reader; remove it", name)
			}
		}
		return
	}
	if len(s.Files) == 0 {
		s.at.Errorf("source %s has no files; add files: with a pattern, such as data/*.csv", s.Name)
	}
	if s.has("format") && s.Format == "" {
		return
	}
	s.inferFromNames()
	s.checkKeys(s.keys)
	switch {
	case s.Delimiter != "" && s.Delimiter == s.Quote:
		s.at.Errorf("the delimiter and the quote are both %q; change one", s.Quote)
	case s.Quote == " " || s.Quote == "\t":
		s.keys["quote"].Value.Errorf("a space cannot be the quote; use another character, or none")
	}
	if s.Thousands != "" && s.Thousands == s.Decimal {
		s.keys["thousands"].Value.Errorf("decimal and thousands are both %q; change one", s.Decimal)
	}
	if s.Units > 0 && !s.Header {
		s.keys["units"].Key.Errorf("units counts rows below a header, and there is none; use skip")
	}
	if s.RowNames != "" && !s.Header {
		s.keys["row_names"].Key.Errorf("row_names names a column that a header leaves out, and there is no header; list the column first under columns")
	}
	if s.Backslash && (s.Delimiter == `\` || s.Quote == `\`) {
		s.keys["escape"].Value.Errorf("the backslash is already the delimiter or the quote; remove escape")
	}
	if s.ByColumns {
		s.checkJoin()
	}
	s.checkColumns()
}

func (s *sourceReader) has(key string) bool { return s.keys[key].Name != "" }

// inferFromNames takes the format and the decoders from the patterns' endings,
// where the description does not give them.
func (s *sourceReader) inferFromNames() {
	var format Format
	var named []Compression
	for _, pattern := range s.Files {
		name := strings.ToLower(strings.TrimRight(pattern, "}/"))
		if c := compressionByEnding[path.Ext(name)]; c != "" {
			name, named = strings.TrimSuffix(name, path.Ext(name)), append(named, c)
		}
		format = cmp.Or(format, formatByEnding[path.Ext(name)])
	}
	s.Format = cmp.Or(s.Format, format, CSV)
	if s.has("compression") {
		return
	}
	for _, c := range []Compression{Gzip, Zstd, Bzip2} {
		// A binary record may start with any bytes, a compression's mark included.
		if slices.Contains(named, c) || c == Gzip && s.Format != Binary && s.Format != Parquet {
			s.Compression = append(s.Compression, c)
		}
	}
}

var (
	compressionByEnding = map[string]Compression{".gz": Gzip, ".zst": Zstd, ".zstd": Zstd, ".bz2": Bzip2}
	formatByEnding      = map[string]Format{".jsonl": JSONL, ".ndjson": JSONL, ".json": JSONL, ".parquet": Parquet}
)

func (s *sourceReader) checkKeys(keys map[string]yamlcheck.Entry) {
	for name, entry := range keys {
		if formats := appliesTo[name]; formats != nil && !slices.Contains(formats, s.Format) {
			entry.Key.Errorf("%s has no effect on the format %s; remove it, or set format: %s", name, s.Format, formats[0])
		}
	}
}

func (s *sourceReader) checkJoin() {
	if s.Format == Fixed || s.Format == Binary || !s.Header {
		s.keys["join"].Value.Errorf("files that are joined by columns must name their own columns, as Parquet, JSON Lines and CSV with a header do; otherwise describe each file as a source of its own")
	}
	for _, key := range []string{"split_by", "file_column"} {
		if s.has(key) {
			s.keys[key].Key.Errorf("%s needs each row to be in one file, but with join: columns it is in all; remove it", key)
		}
	}
}

func (s *sourceReader) checkColumns() {
	placed := s.Format == Fixed || s.Format == Binary
	if placed && len(s.FileColumns()) == 0 {
		s.at.Errorf("source %s has no columns; the format %s needs each one's place in a record", s.Name, s.Format)
	}
	names, end, size := map[string]string{}, 0, 0
	for _, c := range s.columns {
		s.checkKeys(c.keys)
		if _, sized := sizes[c.Type]; sized && (s.Format != Binary || c.Partition) {
			c.Type = c.Type.Unsized() // Go's own names are an easy slip, and the field decides the size anyway.
		}
		if c.Type == "" && (c.Layout != "" || c.Zone != "") {
			c.Type = Time
		}
		if c.Thousands != "" && c.Thousands == c.Decimal {
			c.keys["thousands"].Value.Errorf("decimal and thousands are both %q; change one", c.Decimal)
		}
		if (c.Type == List || c.Type == Map) && s.Format != JSONL && s.Format != Parquet {
			c.at.Errorf("column %s is a %s, which only JSON and Parquet have; make the type string", c.Name, c.Type)
		}
		if c.Partition && s.ByColumns {
			c.keys["partition"].Key.Errorf("a partition needs each row to be in one file, but with join: columns it is in all; remove it")
		}
		if c.Type != Time && c.Type != List && c.Type != Map && (c.Layout != "" || c.Zone != "") && (s.Format != Binary || c.Type == Bool) {
			c.at.Errorf("column %s has a layout or zone, but its type is %s; make the type time", c.Name, c.Type)
		}
		if other, ok := names[table.Fold(c.Name)]; ok && (placed || !s.Header) {
			c.at.Errorf("columns %q and %q have the same name, apart from case and punctuation; rename one", other, c.Name)
		}
		names[table.Fold(c.Name)] = c.Name
		if !placed || c.Partition {
			continue
		}
		if c.keys["offset"].Name == "" {
			c.Offset = end
		}
		if s.Format == Binary {
			s.checkBinary(c)
		} else if c.keys["width"].Name == "" {
			c.at.Errorf("column %s has no width; write it as {type: %s, width: 8}", c.Name, cmp.Or(c.Type, String))
		}
		end = c.Offset + c.Width
		if size = max(size, end); s.RecordSize > 0 && end > s.RecordSize {
			c.at.Errorf("column %s ends at byte %d, but record_size is %d; correct one of them", c.Name, end, s.RecordSize)
		}
	}
	if s.Format == Binary {
		if s.RecordSize = cmp.Or(s.RecordSize, size); s.RecordSize > table.DefaultMaxRecord {
			s.at.Errorf("a record of %d bytes is too large; the limit is 16MiB", s.RecordSize)
		}
	}
	if other, ok := names[table.Fold(s.FileColumn)]; ok && s.FileColumn != "" {
		s.keys["file_column"].Value.Errorf("the files already have a column %s; choose another name", other)
	}
	if !placed && s.Header || len(s.FileColumns()) == 0 {
		return // Only the files know all their columns.
	}
	for i, name := range s.SplitBy {
		if _, ok := names[table.Fold(name)]; !ok && table.Fold(name) != table.Fold(s.FileColumn) {
			s.keys["split_by"].Value.List()[i].Errorf("unknown column %q; %s", name, suggest.Remedy(name, slices.Sorted(maps.Values(names))))
		}
	}
}

func (s *sourceReader) checkBinary(c *columnReader) {
	if c.keys["byte_order"].Name == "" {
		c.BigEndian = s.bigEndian
	}
	size, sized := sizes[c.Type]
	if c.Type == Bool {
		size, sized = 1, true
	}
	switch {
	case sized && c.Width != 0 && c.Width != size:
		c.keys["width"].Value.Errorf("a %s has a width of %d; remove this one", c.Type, size)
	case sized:
		c.Width = size
	case c.Type != String && c.Type != Time:
		c.at.Errorf("column %s needs a type with a size, such as int32, uint16 or float64", c.Name)
	case c.keys["width"].Name == "":
		c.at.Errorf("column %s is text, so it needs a width in bytes; for a time that is a number, write {type: int64, layout: unix}", c.Name)
	}
}
