package scan

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/makeparallel/makeparallel/runtime/internal/source"
	"github.com/makeparallel/makeparallel/runtime/jsoncodec/syntax"
)

// sample returns about a chunk of rows, too irregular for a branch predictor.
func sample(row func(*rand.Rand) string) []byte {
	random := rand.New(rand.NewPCG(1, 1))
	var data []byte
	for len(data) < 512<<10 {
		data = append(data, row(random)...)
	}
	return data
}

func temperature(r *rand.Rand) string {
	return fmt.Sprintf("%s;%.1f\n", strings.Repeat("s", 4+r.IntN(16)), r.NormFloat64()*20)
}

func sentence(r *rand.Rand) string {
	return strings.Repeat("w", 1+r.IntN(12)) + pick(r, " ", " ", " ", ", ", "\n")
}

func traffic(r *rand.Rand) string {
	row, lanes := "08/01/2016 00:00:00,400007", 2+r.IntN(3)
	for range lanes {
		row += fmt.Sprintf(",%d,.%04d,%d", r.IntN(20), r.IntN(9999), r.IntN(80))
	}
	return row + strings.Repeat(",,,", 8-lanes) + "\n"
}

func order(r *rand.Rand) string {
	note := ""
	if r.IntN(20) == 0 {
		note = pick(r, `"gift, wrapped"`, `"said ""thanks"""`, "\"two\nlines\"", "rush")
	}
	region := pick(r, "North", "South", "East", "West", "Côte d'Azur", `"Washington, D.C."`)
	return fmt.Sprintf("%d,2020-01-02,C%07d,%s,thing,%d,%.2f,0.05,%s\n", r.IntN(8e6), r.IntN(8e5), region, r.IntN(30), r.Float64()*300, note)
}

var sink int

func perRow(b *testing.B, data []byte, pass func() (rows int)) {
	b.SetBytes(int64(len(data)))
	rows := 0
	for b.Loop() {
		rows += pass()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(rows), "ns/row")
}

func benchmarkLines(b *testing.B, data []byte, k kind) {
	rows := new(Lines)
	perRow(b, data, func() (n int) {
		rows.begin(data, format{kind: k, delim: '\n', limit: bufio.MaxScanTokenSize}, new(source.Declines))
		size := 0
		for rows.jump(mark{}); rows.Next(); n++ {
			size += len(rows.Text())
		}
		sink = size
		return n
	})
}

func benchmarkRecords(b *testing.B, data []byte, d dialect) {
	rows := new(Records)
	perRow(b, data, func() (n int) {
		rows.begin(data, format{kind: records, csv: d}, new(source.Declines))
		rows.jump(mark{})
		size := 0
		for rows.Need(7); rows.Next(); n++ {
			size += len(rows.Field(1)) + len(rows.Field(5)) + len(rows.Field(6))
		}
		sink = size
		return n
	})
}

func BenchmarkCursor(b *testing.B) {
	b.Run("lines", func(b *testing.B) { benchmarkLines(b, sample(temperature), trimmedLines) })
	b.Run("words", func(b *testing.B) { benchmarkLines(b, sample(sentence), words) })
	b.Run("plain", func(b *testing.B) { benchmarkRecords(b, sample(traffic), dialect{comma: ',', fields: 26}) })
	b.Run("ragged", func(b *testing.B) { benchmarkRecords(b, sample(traffic), dialect{comma: ',', fields: -1}) })
	b.Run("quoted", func(b *testing.B) { benchmarkRecords(b, sample(order), dialect{comma: ',', fields: 9}) })
	b.Run("wide comma", func(b *testing.B) {
		benchmarkRecords(b, bytes.ReplaceAll(sample(order), []byte(","), []byte("§")), dialect{comma: '§', fields: 9})
	})
	b.Run("brackets", func(b *testing.B) {
		data := sample(func(r *rand.Rand) string {
			return fmt.Sprintf(`{"user":"u%d","time":%d,"page":"/a/b","tags":["x","y"],"ms":%d}`+"\n", r.IntN(1e5), r.Int32(), r.IntN(900))
		})
		var closes []int
		perRow(b, data, func() int {
			closes = new(syntax.Nesting).Scan(closes[:0], data)
			return len(closes)
		})
	})
}

// BenchmarkSlowPath sets a decoder that a stage could read, but does not, beside a plain one.
func BenchmarkSlowPath(b *testing.B) {
	data := bytes.Repeat([]byte("12345\n"), 1<<14)
	run := func(name string, open func(io.Reader) *json.Decoder, decode func(*json.Decoder, any) error) {
		b.Run(name, func(b *testing.B) {
			perRow(b, data, func() (n int) {
				for d, v := open(bytes.NewReader(data)), 0; decode(d, &v) == nil; n++ {
				}
				return n
			})
		})
	}
	run("standard", json.NewDecoder, (*json.Decoder).Decode)
	run("followed", NewDecoder, Decode)
}

func BenchmarkReadAll(b *testing.B) {
	data := bytes.Repeat(sample(order), 64)
	count := func(records [][]string, _ error) int { return len(records) }
	b.Run("standard", func(b *testing.B) {
		perRow(b, data, func() int { return count(csv.NewReader(bytes.NewReader(data)).ReadAll()) })
	})
	b.Run("ahead", func(b *testing.B) {
		perRow(b, data, func() int { return count(ReadAll(csv.NewReader(bytes.NewReader(data)))) })
	})
}
