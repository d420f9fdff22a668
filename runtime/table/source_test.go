package table_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/table"
	"github.com/makeparallel/makeparallel/runtime/table/delimited"
)

var csvFormat = &delimited.Format{}

func TestFilesThatDiffer(t *testing.T) {
	s := source(t, csvFormat, fields("k v:int"), "k,v\na,1\n", "", "k,v\n", zstded("V;K\n2;b\n"), gzipped("x,k,v\n,c,3"))
	expect(t, read(t, s, upTo(12)...), "a,1|b,2|c,3")
}

func TestEarliestFileWins(t *testing.T) {
	long := "k\n" + strings.Repeat("1\n", 5000)
	s := source(t, csvFormat, fields("k:int"), gzipped(long), long+"x\n", "k\ny\n", "nothing")
	expect(t, read(t, s, 0, 7, 100, 1000), "error: b:5002: ")
}

func TestCutOffStreams(t *testing.T) {
	var text strings.Builder
	random := rand.New(rand.NewPCG(5, 6))
	for range 3000 {
		fmt.Fprintln(&text, random.Int32())
	}
	format := &delimited.Format{NoHeader: true, Names: []string{"k"}}
	for _, packed := range []string{gzipped(text.String()), zstded(text.String())} {
		for _, lost := range []int{1, 4, 9, 900, len(packed) - 30, len(packed) - 5} {
			expect(t, read(t, source(t, format, fields("k"), packed[:len(packed)-lost]), 0, 97, 4096), "error: a:...cut off")
		}
	}
	s := source(t, format, fields("k"), zstded("1\n"))
	s.Decoders = s.Decoders[:1]
	expect(t, read(t, s, 0), "error: a: ...compression: zstd")
}

func TestOtherCompressions(t *testing.T) {
	const bzipped = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x52\x45\x39\x27\x00\x00\x03\x59\x80\x00\x10\x00\x04\x20\x00\x20\x08\x01\x00\x20\x00\x22\x18\x68\x30\x02\x50\x39\x61\x77\x24\x53\x85\x09\x05\x24\x53\x92\x70"
	expect(t, read(t, source(t, csvFormat, fields("k v:int"), bzipped), 0, 3), "a,1")
	expect(t, read(t, source(t, csvFormat, fields("k v:int"), bzipped[:len(bzipped)-9]), 0, 3), "error: a...cut off")

	// As zstd --long=30 writes it: a window of 1 GiB, then one last raw block.
	const long = "\x28\xb5\x2f\xfd\x00\xa0" + "\x41\x00\x00" + "k,v\nb,2\n"
	expect(t, read(t, source(t, csvFormat, fields("k v:int"), long, long), 0), "b,2|b,2")
}

func TestPipes(t *testing.T) {
	if _, err := os.Stat("/dev/fd"); err != nil {
		t.Skip("pipes have no names here")
	}
	text := "\ufeffk,v\n" + strings.Repeat("\"a\nb\",1\n", 5000) + "c,"
	for _, content := range []string{text, gzipped(text), zstded(text)} {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		go func() {
			defer w.Close()
			w.WriteString(content)
		}()
		defer settings.Override(func(s *settings.Settings) { s.Chunk = 1000 })()
		s := source(t, csvFormat, fields("k v"))
		s.Files = []string{fmt.Sprint("/dev/fd/", r.Fd())}
		rows, err := s.Load()
		expect(t, outcome(s, rows, err), strings.Repeat("a\nb,1|", 5000)+"c,")
	}
}

func TestSplitBy(t *testing.T) {
	for _, c := range []struct{ fields, first, second, want string }{
		{"k:int", "1,a\n2,a\n1,a\n", "3,a\n", "1|2|1|3"},
		{"k:int", "1,a\n2,a\n", "3,a\n02.0,a\n1,a\n", "error: b:3: k 2 is also in a, but split_by promises"},
		{"k:int", "1,a\n", "1,a\nx,a\n", "error: b:2: k 1 is also in"},
		{"k:int", "1,a\n", "x,a\n1,a\n", "error: b:2: column k"},
		{"k:float", "0,a\n", "-0,a\n", "error: b:2: k 0 is also in"},
		{"k:*int", "0,a\n", ",a\n", "0|nil"},
		{"k v", "1,a\n2,b\n", "1,b\n2,a\n", "1,a|2,b|1,b|2,a"},
		{"k v", "1,a\n2,b\n", "1,b\n2,b\n", `error: b:3: k, v "2", "b" is also in`},
	} {
		keys := fields(c.fields)
		for i := range keys {
			keys[i].Key = true
		}
		expect(t, read(t, source(t, csvFormat, keys, "k,v\n"+c.first, "k,v\n"+c.second), upTo(20)...), c.want)
	}
}

func TestFilesOneByOne(t *testing.T) {
	keys := fields("k:int")
	keys[0].Key = true
	s := source(t, csvFormat, keys, "k\n1\n2\n", gzipped("k\n3\n"), "k\nx\n")
	var got []string
	for _, file := range []int{1, 0, 2, 1} {
		ok := s.ReadPart(file, func(rows []row) func() {
			text := outcome(s, rows, nil)
			return func() { got = append(got, text) }
		})
		got = append(got, fmt.Sprint(filepath.Base(s.Name(file)), "=", ok))
	}
	s.CheckPart(0)
	s.CheckPart(1)
	expect(t, fmt.Sprint(s.Parts(), got), "3 [3 b=true 1|2 a=true c=false 3 b=true]")

	if err := os.WriteFile(s.Name(0), []byte("k\n1\n2\n4\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	if s.ReadPart(0, func([]row) func() { return func() {} }) {
		t.Error("a file that has changed was read again")
	}
}

func TestJoinByColumns(t *testing.T) {
	for _, c := range []struct{ second, want string }{
		{"x;id\n5;8\n6;9\n", "1,5|2,6"},
		{"x\n5\n", "error: b: 1 rows, but a has 2"},
		{"y\n5\n6\n", `error: a:1: no column "x"`},
	} {
		s := source(t, csvFormat, fields("id:int x:int"), "id,other\n1,a\n2,b\n", c.second)
		s.Join = func(field int, to, from []row) {
			for i := range to {
				to[i][field] = from[i][field]
			}
		}
		expect(t, read(t, s, upTo(10)...), c.want)
	}
}

func TestMatrix(t *testing.T) {
	files := source(t, nil, nil, "", "name,x,y\na,1,-9\n", "y,x,name\n4,-9,b\n").Files
	s := &table.Source[[]float64]{
		Files: files, Format: csvFormat, AllColumns: true, Unused: []table.Field{{Column: "name"}},
		Fields: []table.Field{{Column: "Y", Missing: []string{"-9"}}}, Convert: table.Matrix[[]float64],
	}
	rows, err := s.Load()
	expect(t, fmt.Sprint(rows, err, cap(rows), cap(rows[0])), "[[1 NaN] [-9 4]] <nil> 2 2")
}

// Workers must wait for a consumer that takes nothing.
func TestReadingAheadIsBounded(t *testing.T) {
	const memory, rowsInFile = 2 << 20, 40_000
	text := "k\n" + strings.Repeat("1\n", rowsInFile)
	defer settings.Override(func(s *settings.Settings) { s.Memory, s.Workers, s.Chunk = memory, 4, 2000 })()
	for _, content := range []string{text, gzipped(text)} {
		s := &table.Source[int64]{
			Files: source(t, nil, nil, slices.Repeat([]string{content}, 12)...).Files, Format: csvFormat, Fields: fields("k:int"),
			Decoders: source(t, nil, nil).Decoders, Convert: func(b *table.Block, rows []int64) { copy(rows, b.Ints(0)) },
		}
		var waiting atomic.Int64
		var most, total int64
		err := s.Scan(func(rows []int64) func() {
			n := int64(len(rows))
			waiting.Add(n)
			return func() {
				time.Sleep(100 * time.Microsecond) // This only has to be slower than reading.
				most, total = max(most, waiting.Add(-n)), total+n
			}
		})
		if err != nil || total != 12*rowsInFile || 8*most > memory/4 {
			t.Errorf("%d rows, up to %d waiting, error %v", total, most, err)
		}
	}
}

// A guess can put any text before the script's UnmarshalText.
func TestOnlyTruePanicsCount(t *testing.T) {
	load := func(text string, chunk int) (result string) {
		defer settings.Override(func(s *settings.Settings) { s.Chunk = chunk })()
		defer func() {
			if p := recover(); p != nil {
				result = fmt.Sprint("panic: ", p)
			}
		}()
		s := source(t, csvFormat, []table.Field{{Column: "k", Kind: table.Text}, {Name: "V", Column: "v"}}, text)
		s.Convert = func(b *table.Block, rows []row) {
			for i, text := range b.Texts(0) {
				if rows[i] = (row{string(text)}); string(text) == "boom" {
					panic("boom")
				}
			}
			b.Ints(1)
		}
		rows, err := s.Load()
		return outcome(s, rows, err)
	}
	for chunk := range 20 {
		expect(t, load("k,v\n\"\nboom,1\nboom,1\n\",2\n", chunk), "\nboom,1\nboom,1\n")
		expect(t, load("k,v\na,1\nboom,2\n", chunk), "panic: boom")
		expect(t, load("k,v\na,x\nboom,2\n", chunk), "error: a:2: column v")
	}
}

func TestOwnReader(t *testing.T) {
	for bad, want := range map[int]string{99: "[0 0 1 1 2 2 3 3 4 4] <nil>", 2: "[] v: part 3 of 5: bad 2"} {
		r := &table.Reader[int, int]{
			Variable: "v",
			Parts:    func([]string) ([]int, error) { return []int{0, 1, 2, 3, 4}, nil },
			Read: func(part int) ([]int, error) {
				if part >= bad {
					return nil, fmt.Errorf("bad %d", part)
				}
				return []int{part, part}, nil
			},
		}
		expect(t, fmt.Sprint(r.Load()), want)
		expect(t, fmt.Sprint(r.LoadPlainly()), want)
	}
}

func BenchmarkWideRows(b *testing.B) {
	random := rand.New(rand.NewPCG(7, 8))
	var text strings.Builder
	for i := range 200_000 {
		fmt.Fprint(&text, "08/01/2016 00:00:30,", 400000+i%1000)
		for lane := range 8 {
			if lane > i%5 {
				text.WriteString(",,,")
			} else {
				fmt.Fprintf(&text, ",%d,.%d,%d", random.IntN(20), random.IntN(10000), random.IntN(80))
			}
		}
		text.WriteString("\n")
	}
	for name, content := range map[string]string{"plain": text.String(), "gzip": gzipped(text.String())} {
		b.Run(name, func(b *testing.B) {
			files := source(b, nil, nil, content)
			s := &table.Source[[3]float64]{
				Files: files.Files, Decoders: files.Decoders, Format: &delimited.Format{NoHeader: true}, Fields: fields("2:int 6:float 7:float"),
				Convert: func(block *table.Block, rows [][3]float64) {
					for i, v := range block.Ints(0) {
						rows[i][0] = float64(v)
					}
					for field := 1; field < 3; field++ {
						for i, v := range block.Floats(field) {
							rows[i][field] = v
						}
					}
				},
			}
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				if err := s.Scan(func([][3]float64) func() { return func() {} }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
