package table_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	parquetgo "github.com/parquet-go/parquet-go"

	"github.com/makeparallel/makeparallel/runtime/table/parquet"
)

func TestParquet(t *testing.T) {
	type place struct{ City string }
	type record struct {
		N     int32
		Big   uint64
		X     *float64
		Name  *string
		Cents int64     `parquet:"price,decimal(2:18)"`
		At    time.Time `parquet:"at,timestamp(millisecond)"`
		Place place
		Tags  []string `parquet:"tags,list"`
	}
	var file bytes.Buffer
	w := parquetgo.NewGenericWriter[record](&file, parquetgo.MaxRowsPerRowGroup(700), parquetgo.PageBufferSize(900), parquetgo.Compression(&parquetgo.Snappy))
	var want []string
	for i := range 1500 {
		r := record{N: int32(-i), Big: 1<<63 + uint64(i), Cents: int64(i - 5), At: time.UnixMilli(int64(i)).UTC(), Place: place{fmt.Sprint("c", i%3)}, Tags: []string{"a", "b"}}
		x, name := "NaN", "nil"
		if i%3 > 0 {
			r.X, r.Name = new(float64(i)/4), new(strings.Repeat("n", i%3-1))
			x, name = fmt.Sprint(*r.X), *r.Name
		}
		if _, err := w.Write([]record{r}); err != nil {
			t.Fatal(err)
		}
		want = append(want, fmt.Sprintf("%v,%v,%v,%v,%v,%v,%v", float64(r.N), r.Big, x, name, float64(r.Cents)/100, r.At, r.Place.City))
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	content := file.String()
	want[99] = strings.Replace(want[99], "-99", "NaN", 1)
	for _, c := range []formatCase{
		{"rows", "n:float big:uint x:float name:*string price:float at:time place.city", content, strings.Join(want, "|")},
		{"bad value", "n:int8", content, "error: a:100: column N: the value is missing"},
		{"a list as text", "tags", content, strings.Repeat(`["a","b"]|`, 1499) + `["a","b"]`},
		{"cut off", "n:int", content[:len(content)-9], "error: a: not a whole Parquet file"},
		{"damaged", "n:float", content[:30] + "damage" + content[36:], "error: a:1: column N: ...damaged"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := source(t, &parquet.Format{}, fields(c.fields), c.content)
			s.Missing = []string{"-99"}
			expect(t, read(t, s, 0, 1, 100), c.want)
		})
	}
}

func parquetOf[T any](t *testing.T, rows []T, options ...parquetgo.WriterOption) string {
	var file bytes.Buffer
	if err := parquetgo.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// Random rows must come back, whatever the version, size and codec of their pages.
func TestParquetNesting(t *testing.T) {
	type item struct {
		Sku string `parquet:"sku,dict"`
		N   *int32 `parquet:"n"`
	}
	type record struct {
		ID     *int64            `parquet:"id,dict"`
		Grid   [][]int64         `parquet:"grid,list"`
		Items  []item            `parquet:"items,list"`
		Counts map[int32]float64 `parquet:"counts"`
		Bare   []string          `parquet:"bare"`
		Blob   []byte            `parquet:"blob"`
		Blobs  map[string][]byte `parquet:"blobs"`
		Owner  *item             `parquet:"owner"`
	}
	random := rand.New(rand.NewPCG(11, 12))
	word := func() string { return []string{"", "a", "\"\\\n", "é"}[random.IntN(4)] }
	newItem := func() (item, string) {
		it := item{Sku: word()}
		if random.IntN(2) == 0 {
			return it, fmt.Sprintf("[%s nil]", it.Sku)
		}
		it.N = new(random.Int32())
		return it, fmt.Sprintf("[%s %d]", it.Sku, *it.N)
	}
	var rows []record
	var want []string
	for range 700 {
		r := record{Grid: [][]int64{}, Items: []item{}, Counts: map[int32]float64{}, Blob: []byte{byte(random.Int()), 0}, Blobs: map[string][]byte{"k": {0xff, '"'}}}
		id, owner, items := "nil", "nil", []string{}
		if random.IntN(3) > 0 {
			r.ID = new(int64(random.IntN(9)))
			id = fmt.Sprint(*r.ID)
		}
		for range random.IntN(4) {
			it, text := newItem()
			r.Grid, r.Items, r.Bare, items = append(r.Grid, make([]int64, random.IntN(3))), append(r.Items, it), append(r.Bare, word()), append(items, text)
			r.Counts[int32(random.IntN(9))] = []float64{0.1, math.Inf(-1), 1e300}[random.IntN(3)]
		}
		if random.IntN(2) == 0 {
			it, text := newItem()
			r.Owner, owner = &it, text
		}
		rows = append(rows, r)
		want = append(want, fmt.Sprintf(`%s,%v,%v,%v,%v,%q,map[k:"\xff\""],%s`, id, r.Grid, items, r.Counts, r.Bare, r.Blob, owner))
	}
	const list = "id:*int grid:[][]int items:[]{Sku,N:*int} counts:map[int]float bare:[]string blob:bytes blobs:map[string]bytes owner:*{Sku,N:*int}"
	for _, options := range [][]parquetgo.WriterOption{
		{parquetgo.DataPageVersion(1), parquetgo.PageBufferSize(100), parquetgo.Compression(&parquetgo.Zstd)},
		{parquetgo.DataPageVersion(2), parquetgo.PageBufferSize(300), parquetgo.Compression(&parquetgo.Snappy), parquetgo.MaxRowsPerRowGroup(256)},
		{},
	} {
		content := parquetOf(t, rows, options...)
		expect(t, read(t, source(t, &parquet.Format{}, fields(list), content), 0), strings.Join(want, "|"))
	}

	// Damage anywhere is an error or other values, and never a crash or a hang.
	content := []byte(parquetOf(t, rows[:40], parquetgo.DataPageVersion(1)))
	for range 150 {
		damaged := bytes.Clone(content)
		damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
		read(t, source(t, &parquet.Format{}, fields(list), string(damaged)), 0)
	}
}

func TestParquetFilesThatDiffer(t *testing.T) {
	type old struct{ V int32 }
	type later struct {
		V    int64
		Tags []string `parquet:"tags,list"`
	}
	s := source(t, &parquet.Format{}, fields("v:int tags:[]string"), parquetOf(t, []old{{1}}), parquetOf(t, []later{{2, []string{"a"}}}))
	expect(t, read(t, s, 0), "1,nil|2,[a]")
}

// The file's version 2 page of v holds one null, so its compressed values take no bytes.
func TestParquetPageWithNoValues(t *testing.T) {
	content, err := os.ReadFile("testdata/no-values.parquet")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, read(t, source(t, &parquet.Format{}, fields("id:int v:float"), string(content)), 0), "1,NaN")
}

func TestParquetTimesThatWereSkipped(t *testing.T) {
	type record struct {
		Day int32 `parquet:"day,date"`
		At  int64 `parquet:"at,timestamp(millisecond:local)"`
	}
	midnight := time.Date(2018, 11, 4, 0, 0, 0, 0, time.UTC)
	content := parquetOf(t, []record{{int32(midnight.Unix() / 86400), midnight.UnixMilli()}})
	for list, want := range map[string]string{"day:time": "2018-11-04 01:00:00 -0200 -02", "at:time": "error: a:1: column at: ...skipped it"} {
		s := source(t, &parquet.Format{}, fields(list), content)
		s.Fields[0].Zone = "America/Sao_Paulo"
		expect(t, read(t, s, 0), want)
	}
}
