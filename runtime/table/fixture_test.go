package table_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/table"
	"github.com/makeparallel/makeparallel/runtime/table/bzip2"
	tablegzip "github.com/makeparallel/makeparallel/runtime/table/gzip"
	tablezstd "github.com/makeparallel/makeparallel/runtime/table/zstd"
)

// A row holds each field as text, so that one type serves every test.
type row []string

// source reads files named a, b, c... that have the given contents.
func source(t testing.TB, format table.Format, fields []table.Field, contents ...string) *table.Source[row] {
	dir := t.TempDir()
	for i, content := range contents {
		if err := os.WriteFile(filepath.Join(dir, string(rune('a'+i))), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return &table.Source[row]{
		Variable: "rows", Files: []string{filepath.Join(dir, "*")}, Format: format, Fields: fields,
		Decoders: []table.Decoder{tablegzip.Decoder(), tablezstd.Decoder(), bzip2.Decoder()},
		Convert: func(b *table.Block, rows []row) {
			for i := range rows {
				rows[i] = make(row, len(fields))
			}
			for field, f := range fields {
				for i, text := range spell(b, f, field) {
					rows[i][field] = text
				}
			}
		},
	}
}

// tree reads the folder that holds some files, given as paths and contents in turn.
func tree(t testing.TB, format table.Format, fields []table.Field, files ...string) *table.Source[row] {
	s := source(t, format, fields)
	dir := filepath.Dir(s.Files[0])
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(files[i+1]), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	s.Files[0] = dir + string(filepath.Separator)
	return s
}

// spell converts a field as generated code would, and gives its values as text.
func spell(b *table.Block, f table.Field, field int) (texts []string) {
	switch f.Kind {
	case table.Int:
		texts = each(b.Ints(field), "%v")
	case table.Uint:
		texts = each(b.Uints(field), "%v")
	case table.Float:
		texts = each(b.Floats(field), "%v")
	case table.Complex:
		texts = each(b.Complexes(field), "%v")
	case table.Bool:
		texts = each(b.Bools(field), "%v")
	case table.Time:
		texts = each(b.Times(field), "%v")
	case table.Bytes:
		texts = each(b.Bytes(field), "%q")
	case table.String:
		texts = each(b.Strings(field), "%v")
	default:
		items := b.Items(field)
		columns, structs := make([][]string, len(f.Items)), make([][]string, items.Len())
		for i, item := range f.Items {
			columns[i] = make([]string, len(structs))
			copy(columns[i], spell(items, item, i))
			for at := range structs {
				structs[at] = append(structs[at], columns[i][at])
			}
		}
		switch f.Kind {
		case table.List:
			texts = each(table.Lists(items, columns[0]), "%v")
		case table.Map:
			texts = each(table.Maps(items, columns[0], columns[1]), "%v")
		default:
			texts = each(table.Structs(items, structs), "%v")
		}
	}
	for i := range texts {
		if (f.Pointer || f.Kind >= table.Bytes) && b.Missing(field, i) {
			texts[i] = "nil"
		}
	}
	return texts
}

func each[V any](values []V, verb string) (texts []string) {
	for _, v := range values {
		texts = append(texts, fmt.Sprintf(verb, v))
	}
	return texts
}

// fields reads a list such as "name n:int x:*float tags:[]string counts:map[int]int at:{x:int,y:int}".
// A name in capitals is a Go identifier, and any other is literal.
func fields(list string) (all []table.Field) {
	for item := range strings.FieldsSeq(list) {
		name, kind, _ := strings.Cut(item, ":")
		f := fieldOf(kind)
		if f.Name, f.Column = strings.ToUpper(name), name; name[0] >= 'A' && name[0] <= 'Z' {
			f.Name, f.Column = name, ""
		}
		all = append(all, f)
	}
	return all
}

func fieldOf(kind string) table.Field {
	kind, pointer := strings.CutPrefix(kind, "*")
	if element, ok := strings.CutPrefix(kind, "[]"); ok {
		return table.Field{Kind: table.List, Items: []table.Field{fieldOf(element)}}
	} else if rest, ok := strings.CutPrefix(kind, "map["); ok {
		key, value, _ := strings.Cut(rest, "]")
		return table.Field{Kind: table.Map, Items: []table.Field{fieldOf(key), fieldOf(value)}}
	} else if members, ok := strings.CutPrefix(kind, "{"); ok {
		return table.Field{Kind: table.Struct, Pointer: pointer, Items: fields(strings.ReplaceAll(members[:len(members)-1], ",", " "))}
	}
	f := map[string]table.Field{
		"": {Kind: table.String}, "string": {Kind: table.String}, "int": {Kind: table.Int}, "int8": {Kind: table.Int, Bits: 8},
		"uint": {Kind: table.Uint, Bits: 64}, "float": {Kind: table.Float, Bits: 64}, "float32": {Kind: table.Float, Bits: 32},
		"complex": {Kind: table.Complex, Bits: 128}, "bool": {Kind: table.Bool}, "time": {Kind: table.Time}, "bytes": {Kind: table.Bytes},
	}[kind]
	f.Pointer = pointer
	return f
}

// outcome gives rows as "a,b|c,d", or an error without the files' folder.
func outcome(s *table.Source[row], rows []row, err error) string {
	if err != nil {
		return "error: " + strings.ReplaceAll(err.Error(), filepath.Dir(s.Files[0])+string(filepath.Separator), "")
	}
	var lines []string
	for _, r := range rows {
		lines = append(lines, strings.Join(r, ","))
	}
	return strings.Join(lines, "|")
}

// read returns the plain reading's outcome, once the parallel one has given
// the same at each chunk size. Zero stands for the usual size.
func read(t testing.TB, s *table.Source[row], chunks ...int) string {
	t.Helper()
	rows, err := s.LoadPlainly()
	want := outcome(s, rows, err)
	for i, chunk := range chunks {
		restore := settings.Override(func(set *settings.Settings) { set.Chunk, set.Workers = chunk, 1+i%4 })
		rows, err := s.Load()
		restore()
		if got := outcome(s, rows, err); got != want {
			same := 0
			for same < min(len(got), len(want)) && got[same] == want[same] {
				same++
			}
			same = max(same-100, 0)
			t.Fatalf("with chunks of %d bytes, from byte %d:\n got %.400q\nwant %.400q", chunk, same, got[same:], want[same:])
		}
	}
	return want
}

// upTo lists every chunk size that matters for n bytes, and the usual one.
func upTo(n int) []int {
	sizes := make([]int, min(n, 150)+2)
	for i := range sizes {
		sizes[i] = i
	}
	return sizes
}

// expect takes the whole outcome, or an error's start and other parts of it, divided by "...".
func expect(t testing.TB, got, want string) {
	t.Helper()
	ok := got == want
	if parts := strings.Split(want, "..."); strings.HasPrefix(want, "error: ") {
		ok = strings.HasPrefix(got, parts[0])
		for _, part := range parts {
			ok = ok && strings.Contains(got, part)
		}
	}
	if !ok {
		t.Errorf("\n got %.600q\nwant %.600q", got, want)
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	w.Write([]byte(text))
	w.Close()
	return packed.String()
}

var zstdWriter, _ = zstd.NewWriter(nil)

func zstded(text string) string { return string(zstdWriter.EncodeAll([]byte(text), nil)) }
