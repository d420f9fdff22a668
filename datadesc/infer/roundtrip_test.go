package infer

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/datadesc/readergen"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/internal/script/scripttest"
)

var (
	seed   = flag.Uint64("seed", 1, "of the random tables")
	tables = flag.Int("tables", 15, "how many random tables to draft; each takes half a second to compile")
)

// A value is what a file holds. A drafted program may give it back as its text,
// or in the form that writeBack gives its meaning.
type value struct {
	text    string
	meaning string
}

// A sample is a table, the files that hold it, and its values by column.
type sample struct {
	files  map[string]string
	names  []string
	values [][]value
}

// TestDraftsKeepEveryValue drafts random tables, and builds one program from all
// the drafts that writes its rows back. No value may differ from the file's, even
// with a note: the tables have nothing that a draft has reason to change.
func TestDraftsKeepEveryValue(t *testing.T) {
	module, _ := os.Getwd()
	inFolder(t)
	random := rand.New(rand.NewPCG(*seed, 0))
	var samples []sample
	var drafts []*Result
	description, script, calls := "sources:\n", writeBack, ""
	for i := range *tables {
		s := []func(*rand.Rand) sample{textSample, textSample, textSample, jsonSample, parquetSample}[i%5](random)
		folder := fmt.Sprint("t", i)
		for name, content := range s.files {
			path := filepath.Join(folder, name)
			if os.MkdirAll(filepath.Dir(path), 0o777); os.WriteFile(path, []byte(content), 0o666) != nil {
				t.Fatal("cannot write", path)
			}
		}
		r, err := Draft([]string{folder})
		if err != nil {
			t.Fatalf("%v\n%q", err, s.files)
		}
		_, source, _ := strings.Cut(r.YAML, "rows:")
		row := regexp.MustCompile(`(?s)type Row (.*)\nvar rows `).FindStringSubmatch(r.Go)
		if row == nil {
			t.Fatalf("%s\n%q", r.Text(), s.files)
		}
		description, script, calls = description+"  "+folder+":"+source, script+"\nvar "+folder+" []"+row[1], calls+"write("+folder+")\n"
		samples, drafts = append(samples, s), append(drafts, r)
	}

	lines := strings.Split(run(t, module, description, script+"\nfunc main() {\n"+calls+"}\n"), "\n")
	for i, s := range samples {
		var rows [][]string
		if err := json.Unmarshal([]byte(lines[i]), &rows); err != nil {
			t.Fatal(err)
		}
		if fault := s.compare(rows); fault != "" {
			t.Errorf("%s\n%s%q\n%.1500q", fault, drafts[i].Text(), drafts[i].Notes, s.files)
		}
	}
}

func (s sample) compare(rows [][]string) string {
	if len(rows) != len(s.values[0]) || len(rows[0]) != len(s.names) {
		return fmt.Sprintf("%d rows of %d values, want %d of %d", len(rows), len(rows[0]), len(s.values[0]), len(s.names))
	}
	for column, values := range s.values {
		for row, v := range values {
			if got := rows[row][column]; got != strconv.Quote(v.text) && got != v.meaning {
				return fmt.Sprintf("row %d, column %q: got %s, want %q or %s", row+1, s.names[column], got, v.text, v.meaning)
			}
		}
	}
	return ""
}

// writeBack spells numbers as exact fractions, so that any lost digit shows.
const writeBack = `package main

import ("encoding/json"; "fmt"; "math"; "math/big"; "os"; "reflect"; "slices"; "strconv"; "time")

func spell(v reflect.Value) string {
	var parts []string
	switch x := v.Interface(); {
	case slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, v.Kind()) && v.IsNil(), v.CanFloat() && math.IsNaN(v.Float()):
		return "null"
	case v.Kind() == reflect.Pointer:
		return spell(v.Elem())
	case v.Type() == reflect.TypeFor[time.Time]():
		return x.(time.Time).Format(time.RFC3339Nano)
	case v.Kind() == reflect.String, v.Type() == reflect.TypeFor[[]byte]():
		return strconv.Quote(fmt.Sprintf("%s", x))
	case v.Kind() == reflect.Slice:
		for _, element := range v.Seq2() { parts = append(parts, spell(element)) }
	case v.Kind() == reflect.Map:
		for key, element := range v.Seq2() { parts = append(parts, spell(key)+spell(element)) }
		slices.Sort(parts)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() { parts = append(parts, spell(v.Field(i))) }
	default:
		if exact, ok := new(big.Rat).SetString(fmt.Sprint(x)); ok { return exact.String() }
		return fmt.Sprint(x)
	}
	return fmt.Sprint(parts)
}

func write[T any](rows []T) {
	var all [][]string
	for _, row := range rows {
		var cells []string
		for _, field := range reflect.ValueOf(row).Fields() { cells = append(cells, spell(field)) }
		all = append(all, cells)
	}
	json.NewEncoder(os.Stdout).Encode(all)
}
`

// run builds a script and its description in this module, and returns what it prints.
func run(t *testing.T, module, description, text string) string {
	if err := os.WriteFile("desc.yaml", []byte(description), 0o666); err != nil {
		t.Fatal(err)
	}
	d, err := datadesc.Load("desc.yaml")
	if err != nil {
		t.Fatal(err)
	}
	here, _ := os.Getwd()
	t.Chdir(module)
	p, _, err := readergen.Rewrite(scripttest.Load(t, text), d, func(p *script.Program) (*analysis.Facts, error) { return analysis.Analyze(p, analysis.Options{}) })
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(here, "program.exe")
	build := exec.Command("go", "build", "-o", program)
	for _, file := range p.Main.Files {
		path := filepath.Join(here, file.Name)
		if build.Args = append(build.Args, path); os.WriteFile(path, file.Text, 0o666) != nil {
			t.Fatal("cannot write", path)
		}
	}
	if said, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	cmd := exec.Command(program)
	cmd.Dir = here
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func exactly(text string) value {
	exact, _ := new(big.Rat).SetString(text)
	return value{text, exact.String()}
}

// longNumber has as few or as many digits as any type keeps, and a few more.
func longNumber(random *rand.Rand, fraction bool) value {
	digits := func(n int) string {
		text := []byte{byte('1' + random.IntN(9))}
		for range random.IntN(n) {
			text = append(text, byte('0'+random.IntN(10)))
		}
		return string(text)
	}
	text := pick(random, "", "", "-") + digits(pick(random, 2, 2, 2, 2, 2, 6, 16, 21))
	if !fraction {
		return exactly(text)
	}
	// Digits that are only a float64's own error get a note, and are tested apart.
	text += "." + digits(pick(random, 2, 2, 2, 20))
	var n numbers
	if n.addNumber(text); n.signs&noise != 0 {
		text = strconv.FormatFloat(random.NormFloat64(), 'g', -1, 64)
	}
	return exactly(text)
}

// textColumn returns a maker of one column's cells.
func textColumn(random *rand.Rand) func() value {
	respell := func(thousands, decimal string) func() value {
		return func() value {
			v := exactly(fmt.Sprintf("%d%03d.%02d", 1+random.IntN(999), random.IntN(1000), random.IntN(100)))
			at := len(v.text) - len("000.00")
			v.text = v.text[:at] + thousands + strings.Replace(v.text[at:], ".", decimal, 1)
			return v
		}
	}
	times := func(layout string, precision time.Duration) func() value {
		return func() value {
			at := time.Unix(random.Int64N(4e9)-2e9, random.Int64N(1e9)).UTC().Truncate(precision)
			return value{at.In(time.FixedZone("", 7200*strings.Count(layout, "Z07"))).Format(layout), at.Format(time.RFC3339Nano)}
		}
	}
	words := func(texts ...string) func() value { return func() value { return value{text: pick(random, texts...)} } }
	const day = 24 * time.Hour
	return pick(random,
		func() value { return longNumber(random, false) },
		func() value { return longNumber(random, random.IntN(2) == 0) },
		func() value { return exactly(fmt.Sprintf("%d.%03d", 1+random.IntN(99), random.IntN(1000))) },
		func() value { v := strconv.FormatBool(random.IntN(2) == 0); return value{strings.ToUpper(v), v} },
		respell("", ","), respell(".", ","), respell(",", "."),
		times(time.RFC3339Nano, 1), times(time.DateTime, time.Second), times("2006/01/02", day), times("02.01.2006 15:04", time.Minute),
		times("1/2/2006 3:04:05 PM", time.Second), times("Jan 2, 2006", day), times("01/02/06", day), times(time.RFC1123Z, time.Second),
		words("007", "0123"), words("+4412345", "+331234"), words("1_0", "2_5"), words("0x1F", "0x20"), words("NA", "DE"),
		words("a,b", "say \"hi\"", "x\ny", "a;b\tc", "é", `C:\new`), words("#1", "#ff0"))
}

func randomNames(random *rand.Rand, n int) (names []string) {
	all := []string{"id", "_id", "ID", "unit price", "unit_price", "price (€)", "a.b", "größe", "%", "x: y", "type", "n", "a,omitempty"}
	for _, i := range random.Perm(len(all))[:n] {
		names = append(names, all[i])
	}
	return names
}

func textSample(random *rand.Rand) sample {
	s := sample{names: randomNames(random, 2+random.IntN(11)), files: map[string]string{}}
	if random.IntN(4) == 0 {
		s.names[len(s.names)-1] = pick(random, "", s.names[0])
	}
	rows := 3 + random.IntN(20)
	for column := range s.names {
		maker, gap := textColumn(random), pick(random, "none", "none", "", "NA")
		if column == 0 { // With no number below it, a header cannot be told from data.
			maker, gap = func() value { return exactly(fmt.Sprint(random.IntN(99))) }, "none"
		}
		values := make([]value, rows)
		for row := range values {
			if values[row] = maker(); gap != "none" && row > 0 && random.IntN(2) == 0 {
				values[row] = value{gap, "null"}
			}
		}
		s.values = append(s.values, values)
	}
	delimiter, end, all := pick(random, ",", ";", "\t"), pick(random, "\n", "\r\n"), random.IntN(4) == 0
	line := func(cells []string) string {
		cells = slices.Clone(cells)
		for i, cell := range cells {
			if all || strings.ContainsAny(cell, delimiter+"\"\n") {
				cells[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
			}
		}
		return strings.Join(cells, delimiter) + end
	}
	top := pick(random, "", "", "\ufeff", "# made by a logger, v2"+end, "Report"+end+end) + line(s.names)
	partitioned, keys := random.IntN(3) == 0, []value(nil)
	for row := range rows {
		var cells []string
		for _, values := range s.values {
			cells = append(cells, values[row].text)
		}
		name := "a.csv"
		if key := min(row/3, 2); partitioned {
			name, keys = fmt.Sprintf("key=%d/a.csv", key), append(keys, exactly(fmt.Sprint(key)))
		}
		if s.files[name] == "" {
			s.files[name] = top
		}
		s.files[name] += line(cells)
	}
	if partitioned {
		s.names, s.values = append(s.names, "key"), append(s.values, keys)
	}
	return s
}

// jsonColumn returns a maker of JSON values. A text is the value's JSON.
func jsonColumn(random *rand.Rand, depth int) func() value {
	quoted := func(texts ...string) func() value {
		return func() value {
			text := pick(random, texts...)
			written, _ := json.Marshal(text)
			return value{string(written), strconv.Quote(text)}
		}
	}
	makers := []func() value{
		func() value { return exactly(fmt.Sprint(random.Int64() >> random.IntN(63))) },
		func() value { return exactly(fmt.Sprint(random.NormFloat64())) },
		func() value { v := strconv.FormatBool(random.IntN(2) == 0); return value{v, v} },
		quoted("1.10", "007"), quoted("true", "false"), quoted("2024-01-02"), quoted("", "NA", "a\"\n<é"),
	}
	if depth == 0 {
		makers = append(makers, func() value { return longNumber(random, random.IntN(2) == 0) })
	}
	if depth < 2 && random.IntN(2) == 0 {
		inner := jsonColumn(random, depth+1)
		gather := func(brackets string, keys ...string) func() value {
			return func() value {
				var texts, meanings []string
				for _, key := range keys[:1+random.IntN(len(keys))] {
					v := inner()
					texts, meanings = append(texts, key+v.text), append(meanings, strings.TrimSuffix(key, ":")+v.meaning)
				}
				return value{brackets[:1] + strings.Join(texts, ",") + brackets[1:], fmt.Sprint(meanings)}
			}
		}
		makers = []func() value{gather("[]", "", "", ""), gather("{}", `"1":`, `"2":`)}
		if depth > 0 {
			makers = append(makers, func() value {
				a, b := inner(), inner()
				return value{`{"p":` + a.text + `,"P":` + b.text + "}", fmt.Sprint([]string{a.meaning, b.meaning})}
			})
		}
	}
	maker, nulls := pick(random, makers...), random.IntN(3) == 0
	return func() value {
		if nulls && random.IntN(3) == 0 {
			return value{"null", "null"}
		}
		return maker()
	}
}

func jsonSample(random *rand.Rand) sample {
	s := sample{names: randomNames(random, 1+random.IntN(6))}
	rows := make([][]string, pick(random, 5, 20, 1200))
	for column, name := range s.names {
		maker, values := jsonColumn(random, 0), make([]value, len(rows))
		for row := range rows {
			// The last key is only in the last row.
			if values[row] = (value{"null", "null"}); column == 0 || column < len(s.names)-1 || row == len(rows)-1 {
				values[row] = maker()
				rows[row] = append(rows[row], strconv.Quote(name)+":"+values[row].text)
			}
			if values[row].text[0] == '"' || values[row].text == "null" { // Its JSON is not the value.
				values[row].text = "\x00"
			}
		}
		s.values = append(s.values, values)
	}
	var objects []string
	for _, members := range rows {
		objects = append(objects, "{"+strings.Join(members, ",")+"}")
	}
	s.files = map[string]string{"a.json": pick(random, strings.Join(objects, "\n"), "[\n"+strings.Join(objects, ",\n")+"\n]")}
	return s
}

func parquetSample(random *rand.Rand) sample {
	type record struct {
		Version string
		Note    *string
		Big     uint64
		X       *float64
		Cents   int64     `parquet:"cents,decimal(2:12)"`
		Amount  int64     `parquet:"amount,decimal(2:18)"`
		At      time.Time `parquet:"at,timestamp(microsecond)"`
		Digest  []byte
		Tags    []int64 `parquet:"tags,list"`
		Counts  map[string]float64
	}
	s := sample{names: strings.Fields("Version Note Big X cents amount at Digest tags Counts")}
	s.values = make([][]value, len(s.names))
	records := make([]record, 1+random.IntN(9))
	for i := range records {
		r := record{
			Version: pick(random, "1.10", "1.1"), Note: pick(random, nil, new(""), new("NA")), Big: random.Uint64(), X: pick(random, nil, new(math.Pi)),
			Cents: random.Int64N(1e9), Amount: random.Int64N(1e18), At: time.UnixMicro(random.Int64N(1e15)).UTC(),
			Digest: []byte{byte(random.Int())}, Tags: []int64{random.Int64()}[:random.IntN(2)], Counts: map[string]float64{"k": float64(random.IntN(9)) * 1e22},
		}
		note, x, tags := value{"\x00", "null"}, value{"\x00", "null"}, []string{}
		if r.Note != nil {
			note = value{text: *r.Note}
		}
		if r.X != nil {
			x = exactly(fmt.Sprint(*r.X))
		}
		for _, tag := range r.Tags {
			tags = append(tags, exactly(fmt.Sprint(tag)).meaning)
		}
		decimal := func(n int64) value { return exactly(fmt.Sprintf("%d.%02d", n/100, n%100)) }
		for column, v := range []value{
			{text: r.Version}, note, exactly(fmt.Sprint(r.Big)), x, decimal(r.Cents), decimal(r.Amount), {"\x00", r.At.Format(time.RFC3339Nano)},
			{text: string(r.Digest)}, {"\x00", fmt.Sprint(tags)}, {"\x00", `["k"` + exactly(fmt.Sprint(r.Counts["k"])).meaning + "]"},
		} {
			s.values[column] = append(s.values[column], v)
		}
		records[i] = r
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, records); err != nil {
		panic(err)
	}
	s.files = map[string]string{"a.parquet": file.String()}
	return s
}
