package datadesc

import (
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // So that a zone is accepted or refused alike on every machine.

	"github.com/makeparallel/makeparallel/internal/yamlcheck"
	"github.com/makeparallel/makeparallel/runtime/table/charset"
)

// Load reads the description at path. The error has a line for each mistake,
// with its place and a remedy.
func Load(path string) (*Description, error) {
	doc, err := yamlcheck.Read(path)
	if err != nil {
		return nil, err
	}
	d := new(Description)
	doc.Root().Fields(map[string]func(yamlcheck.Value){
		"sources": func(v yamlcheck.Value) {
			for _, entry := range v.Entries() {
				d.Sources = append(d.Sources, readSource(entry))
			}
		},
	})
	if len(d.Sources) == 0 && doc.Err() == nil {
		doc.Root().Errorf("no sources; under sources, name a variable of the script and its files, or draft them with makeparallel describe")
	}
	if err := doc.Err(); err != nil {
		return nil, err
	}
	return d, nil
}

type value = yamlcheck.Value

// A sourceReader builds a Source, and remembers where each key was.
type sourceReader struct {
	*Source
	at        value
	keys      map[string]yamlcheck.Entry
	bigEndian bool
	columns   []*columnReader
}

type columnReader struct {
	*Column
	at   value
	keys map[string]yamlcheck.Entry
}

const (
	maxSize      = 1 << 29 // of a record, a header or a skip
	minMaxRecord = 64 << 10
)

func readSource(entry yamlcheck.Entry) *Source {
	s := &sourceReader{
		Source: &Source{Pos: entry.Key.Pos(), Name: entry.Name, Header: true, Quote: `"`, Trim: true},
		at:     entry.Key, keys: keysOf(entry.Value),
	}
	if !token.IsIdentifier(s.Name) {
		entry.Key.Errorf("%q is not the name of a Go variable; name the source after the script's variable", s.Name)
	}
	entry.Value.Fields(s.fields())
	if entry.Value.IsMap() || entry.Value.IsNull() {
		s.check()
	}
	return s.Source
}

func keysOf(v value) map[string]yamlcheck.Entry {
	keys := map[string]yamlcheck.Entry{}
	if v.IsMap() {
		for _, entry := range v.Entries() {
			keys[entry.Name] = entry
		}
	}
	return keys
}

func (s *sourceReader) fields() map[string]func(value) {
	return map[string]func(value){
		"files": func(v value) {
			for _, item := range v.List() {
				s.Files = append(s.Files, pattern(item))
			}
		},
		"format": func(v value) {
			if s.Format = Format(v.OneOf(formats...)); s.Format == "json" {
				s.Format = JSONL
			}
		},
		"compression": func(v value) {
			for _, item := range v.List() {
				if name := item.OneOf("gzip", "zstd", "bzip2", "none"); name != "none" && !slices.Contains(s.Compression, Compression(name)) {
					s.Compression = append(s.Compression, Compression(name))
				}
			}
		},
		"join":        func(v value) { s.ByColumns = v.OneOf("rows", "columns") == "columns" },
		"reader":      func(v value) { s.Reader = reader(v) },
		"split_by":    func(v value) { s.SplitBy = words(v) },
		"file_column": func(v value) { s.FileColumn = word(v) },
		"columns": func(v value) {
			for _, entry := range v.Entries() {
				c := readColumn(entry)
				s.columns, s.Columns = append(s.columns, c), append(s.Columns, c.Column)
			}
		},

		"header":    func(v value) { s.Header = v.Bool() },
		"row_names": func(v value) { s.RowNames = word(v) },
		"units":     func(v value) { s.Units = v.Int(0, 1000) },
		"skip":      func(v value) { s.Skip = v.Int(0, 1_000_000) },
		"delimiter": func(v value) {
			s.Delimiter = character(v, map[string]string{"tab": "\t", `\t`: "\t", "space": " "}, "tab or space")
		},
		"quote":      func(v value) { s.Quote = character(v, map[string]string{"none": ""}, "none") },
		"escape":     func(v value) { s.Backslash = v.OneOf("backslash", "none") == "backslash" },
		"comment":    func(v value) { s.Comment = append([]string{}, words(v)...) },
		"trim":       func(v value) { s.Trim = v.Bool() },
		"encoding":   func(v value) { s.Encoding = encoding(v) },
		"max_record": func(v value) { s.MaxRecord = size(v) },

		"missing":   func(v value) { s.Missing = v.Texts() },
		"decimal":   func(v value) { s.Decimal = decimal(v) },
		"thousands": func(v value) { s.Thousands = thousands(v) },
		"zone":      func(v value) { s.Zone = zone(v) },

		"header_size": func(v value) { s.HeaderSize = v.Int(0, 64<<20) },
		"record_size": func(v value) { s.RecordSize = v.Int(1, 16<<20) },
		"byte_order":  func(v value) { s.bigEndian = bigEndian(v) },
	}
}

func readColumn(entry yamlcheck.Entry) *columnReader {
	c := &columnReader{&Column{Pos: entry.Key.Pos(), Name: entry.Name}, entry.Key, keysOf(entry.Value)}
	switch v := entry.Value; {
	case v.IsMap():
		v.Fields(c.fields())
	case v.IsList():
		v.Want("a type, or keys such as {type: int}")
	case !v.IsNull():
		c.Type = Type(v.OneOf(types...))
	}
	return c
}

func (c *columnReader) fields() map[string]func(value) {
	return map[string]func(value){
		"type":       func(v value) { c.Type = Type(v.OneOf(types...)) },
		"layout":     func(v value) { c.Layout = layout(v) },
		"zone":       func(v value) { c.Zone = zone(v) },
		"missing":    func(v value) { c.Missing = v.Texts() },
		"decimal":    func(v value) { c.Decimal = decimal(v) },
		"thousands":  func(v value) { c.Thousands = thousands(v) },
		"partition":  func(v value) { c.Partition = v.Bool() },
		"offset":     func(v value) { c.Offset = v.Int(0, maxSize) },
		"width":      func(v value) { c.Width = v.Int(1, maxSize) },
		"byte_order": func(v value) { c.BigEndian = bigEndian(v) },
	}
}

var (
	formats = []string{"csv", "fixed", "jsonl", "json", "parquet", "binary"}
	types   = []string{
		"string", "int", "float", "bool", "time", "bytes", "list", "map",
		"int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32", "float64",
	}
)

func bigEndian(v value) bool { return v.OneOf("little", "big") == "big" }

func decimal(v value) string { return v.OneOf(".", ",") }

func thousands(v value) string { return v.OneOf(",", ".", " ", "'", "’", "_") }

func encoding(v value) string {
	name := word(v)
	if name != "" && !charset.Known(name) {
		v.Errorf("unknown encoding %q; use a name that IANA or browsers know, such as windows-1252, latin1, shift_jis, gbk or utf-16le", name)
	}
	return name
}

func word(v value) string {
	text := v.Text()
	if text == "" {
		v.Want("text")
	}
	return text
}

func words(v value) []string {
	var texts []string
	for _, item := range v.List() {
		texts = append(texts, word(item))
	}
	return texts
}

var variable = regexp.MustCompile(`\$(\$|\{[A-Za-z_]\w*(:-[^}]*)?\}|[A-Za-z_]\w*)`)

func pattern(v value) string {
	text := word(v)
	if strings.Contains(variable.ReplaceAllString(text, ""), "$") {
		v.Errorf("%q has a $ that starts no variable; write ${NAME} or ${NAME:-default}, or $$ for a dollar sign", text)
	}
	return text
}

func reader(v value) *Reader {
	r := &Reader{Pos: v.Pos()}
	v.Fields(map[string]func(value){
		"parts": func(v value) { r.Parts = word(v) },
		"read":  func(v value) { r.Read = word(v) },
	})
	if keys := keysOf(v); keys["parts"].Name == "" || keys["read"].Name == "" {
		v.Errorf("a reader names two functions of the script, as in {parts: listParts, read: readPart}")
	}
	return r
}

// character reads one ASCII character that can be no part of a value.
func character(v value, names map[string]string, choices string) string {
	text := v.Text()
	if c, ok := names[text]; ok {
		return c
	}
	if len(text) != 1 || text[0] > '~' || strings.ContainsAny(text, "\x00\r\n") || alphanumeric.MatchString(text) {
		v.Want("one ASCII character in quotes, such as \";\", or " + choices)
	}
	return text
}

var (
	alphanumeric = regexp.MustCompile(`[[:alnum:]]`)
	sizeSyntax   = regexp.MustCompile(`^(\d{1,10}) ?(KiB|MiB|)$`)
)

func size(v value) int {
	if m := sizeSyntax.FindStringSubmatch(v.Text()); m != nil {
		n, _ := strconv.ParseInt(m[1], 10, 64)
		if n <<= map[string]int{"KiB": 10, "MiB": 20}[m[2]]; minMaxRecord <= n && n <= maxSize/2 {
			return int(n)
		}
	}
	v.Want("a size from 64KiB to 256MiB")
	return 0
}

func zone(v value) string {
	name := word(v)
	if _, err := time.LoadLocation(name); err != nil {
		v.Errorf("unknown zone %q; use a name such as UTC, Local or America/Los_Angeles", name)
	}
	return name
}

// foreignLayout finds other languages' notations, and a sample date of any year but 2006.
var foreignLayout = regexp.MustCompile(`%[a-zA-Z]|(?i:yy|\bdd\b|\bmm\b|\bhh\b)|\b(19\d\d|20[1-9]\d|200[^6])`)

func layout(v value) string {
	text := word(v)
	if slices.Contains([]string{"unix", "unix_ms", "unix_us", "unix_ns"}, text) {
		return text
	}
	probe := time.Date(2019, 11, 23, 10, 38, 47, 0, time.UTC)
	written := probe.Format(text)
	back, err := time.Parse(text, written)
	if written == text || err != nil || back.Format(text) != written || foreignLayout.MatchString(text) {
		v.Errorf(`%q is not a layout; write the time 2006-01-02 15:04:05 as the files would, such as "01/02/2006 15:04:05", or use unix, unix_ms, unix_us or unix_ns`, text)
	}
	return text
}
