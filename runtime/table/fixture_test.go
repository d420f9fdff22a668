package table_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/table"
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
		Decoders: []table.Decoder{tablegzip.Decoder(), tablezstd.Decoder()},
		Convert: func(b *table.Block, rows []row) {
			for i := range rows {
				rows[i] = make(row, len(fields))
			}
			for i, f := range fields {
				switch f.Kind {
				case table.Int:
					spell(b, f, i, rows, b.Ints(i))
				case table.Uint:
					spell(b, f, i, rows, b.Uints(i))
				case table.Float:
					spell(b, f, i, rows, b.Floats(i))
				case table.Complex:
					spell(b, f, i, rows, b.Complexes(i))
				case table.Bool:
					spell(b, f, i, rows, b.Bools(i))
				case table.Time:
					spell(b, f, i, rows, b.Times(i))
				default:
					spell(b, f, i, rows, b.Strings(i))
				}
			}
		},
	}
}

func spell[V any](b *table.Block, f table.Field, field int, rows []row, values []V) {
	for i, v := range values {
		if rows[i][field] = fmt.Sprint(v); f.Pointer && b.Missing(field, i) {
			rows[i][field] = "nil"
		}
	}
}

// fields reads a list such as "name n:int x:*float".
func fields(list string) []table.Field {
	kinds := map[string]table.Field{
		"": {Kind: table.String}, "string": {Kind: table.String}, "int": {Kind: table.Int}, "int8": {Kind: table.Int, Bits: 8},
		"uint": {Kind: table.Uint, Bits: 64}, "float": {Kind: table.Float, Bits: 64}, "float32": {Kind: table.Float, Bits: 32},
		"complex": {Kind: table.Complex, Bits: 128}, "bool": {Kind: table.Bool}, "time": {Kind: table.Time},
	}
	var all []table.Field
	for item := range strings.FieldsSeq(list) {
		name, kind, _ := strings.Cut(item, ":")
		kind, pointer := strings.CutPrefix(kind, "*")
		f := kinds[kind]
		f.Name, f.Column, f.Pointer = strings.ToUpper(name), name, pointer
		all = append(all, f)
	}
	return all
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
			t.Fatalf("with chunks of %d bytes:\n got %.600q\nwant %.600q", chunk, got, want)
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
