package table_test

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/makeparallel/makeparallel/runtime/table/charset"
	"github.com/makeparallel/makeparallel/runtime/table/delimited"
)

func inUTF16(text string, bigEndian bool) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if bigEndian {
			unit = unit<<8 | unit>>8
		}
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestOrdinaryFilesReadAsCleanOnes(t *testing.T) {
	const clean = "name,unit_count\nZoë 🚲,1\nb,20\n"
	for name, text := range map[string]string{
		"clean":              clean,
		"byte-order mark":    "\ufeff" + clean,
		"UTF-16LE":           inUTF16("\ufeff"+clean, false),
		"UTF-16BE":           inUTF16("\ufeff"+clean, true),
		"CR LF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"CR CR LF":           strings.ReplaceAll(clean, "\n", "\r\r\n"),
		"no last line end":   strings.TrimSpace(clean),
		"blank rows":         "\n \nname,unit_count\n\nZoë 🚲,1\n \t\n,\r\nb,20\n, ,,\n\n",
		"header as words":    " Name , UNIT COUNT \nZoë 🚲,1\nb,20\n",
		"another order":      "unit_count,other,name\n1,x,Zoë 🚲\n20,y,b\n",
		"title":              "Units sold\n\n" + clean,
		"padded title":       "Units sold,\n,\n" + clean,
		"title with a quote": "Units of 5\" sold\n" + clean,
		"semicolons":         strings.ReplaceAll(clean, ",", ";"),
		"tabs":               strings.ReplaceAll(clean, ",", "\t"),
		"bars":               strings.ReplaceAll(clean, ",", "|"),
		"sep line":           "sep=:\n" + strings.ReplaceAll(clean, ",", ":"),
		"all quoted":         "\"name\",\"unit_count\"\n\"Zoë 🚲\",\"1\"\n\"b\",\"20\"\n",
		"spaces":             "name, unit_count\n Zoë 🚲 , 1\n \"b\" , 20 \n",
		"last separator":     strings.ReplaceAll(clean, "\n", ",\n"),
		"in rows alone":      "name,unit_count\nZoë 🚲,1,\nb,20,\"\"\n",
		"whole floats":       "name,unit_count\nZoë 🚲,1.0\nb,2e1\n",
		"gzip":               gzipped(clean),
		"gzip members":       gzipped(clean[:19]) + gzipped(clean[19:]),
		"zstd frames":        zstded(clean[:19]) + zstded(clean[19:]),
		"gzip of UTF-16":     gzipped(inUTF16("\ufeff"+clean, false)),
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, read(t, source(t, &delimited.Format{}, fields("name UnitCount:int"), text), upTo(len(text))...), "Zoë 🚲,1|b,20")
		})
	}
}

func TestDelimitedText(t *testing.T) {
	type format = delimited.Format
	bare := format{NoHeader: true, Names: []string{"k", "v"}}
	for _, c := range []struct {
		name   string
		format format
		fields string
		text   string
		want   string
	}{
		{"line end in quotes", bare, "k v", "a,\"x\ny\"\nb,z\n", "a,x\ny|b,z"},
		{"quoted rows", bare, "k v", "a,\"\nb,1\nc,2\n\"\nd,3\n", "a,\nb,1\nc,2\n|d,3"},
		{"CR LF in quotes is kept", bare, "k v", "a,\"x\r\ny\"\r\nb,z\r\n", "a,x\r\ny|b,z"},
		{"doubled quotes", bare, "k v", "\"\"\"\",\"a\"\"b\"\n", "\",a\"b"},
		{"quote inside a value", bare, "k v", "a,5\"\nb,6\nc,7\"\n", "a,5\"|b,6|c,7\""},
		{"quoted spaces are kept", bare, "k v", "\" a \",b\n", " a ,b"},
		{"empty last cell", bare, "k v", "a,1\nb,", "a,1|b,"},
		{"names where there is no header", bare, "k v", "K,V\na,1\n", "a,1"},
		{"quote in a comment", format{Comment: []string{"#", "Total"}}, "k v", "# it\nk,v\na,1\n#\"x\nb,2\nTotal,3\n#end", "a,1|b,2"},
		{"units", format{Units: 1}, "v:int", "k,v\n,kg\na,1\n", "1"},
		{"skip", format{Skip: 2}, "v:int", "\"\nk,9\nk,v\na,1\n", "1"},
		{"runs of spaces", format{Delimiter: " "}, "k v", "  k   v\n a \t\"b c\" \nd e", "a,b c|d,e"},
		{"another quote", format{Quote: "'"}, "k v", "k,v\n'a,b',\"\n", "a,b,\""},
		{"no quote", format{NoQuote: true}, "k v", "k,v\n\"a,b\"\n", "\"a,b\""},
		{"no trimming", format{NoTrim: true}, "k v:int", "k,v\n a , 1 \n", " a ,1"},
		{"a stated delimiter is only the first tried", format{Delimiter: ","}, "k v", "k;v\na;b\n", "a,b"},
		{"one-byte encoding", format{Encoding: charset.Named("windows-1252")}, "k", "k\n\x80 \xe9\n", "€ é"},
		{"exact names win", format{}, "a_b ab", "ab,a_b\n1,2\n", "2,1"},
		{"so too with no header", format{Delimiter: ",", NoHeader: true, Names: bare.Names}, "v", "a;b\n", "b"},
		{"joined files", format{}, "k 2020:int", "k,2020\na,1\nk,2020\r\nb,2\n\ufeffk,2020\nk,202\nk,2020", "a,1|b,2|k,202"},
		{"joined files with quotes", format{}, "k v", "\"k\",\"v\"\na,1\n\ufeff\"k\",\"v\"\nb,2\n", "a,1|b,2"},
		{"a value that is its column's name", format{}, "k", "k\na\nk\n", "a|k"},
		{"empty", format{}, "k", "", ""},
		{"only a header", format{}, "k", "k,v", ""},

		{"a spare delimiter in the header alone", format{}, "k v", "k,v,\na,1\nb,\n", "a,1|b,"},
		{"spare delimiters and CR LF", format{}, "k v", "k,v\r\na,1,,\r\nb,,,\r\n", "a,1|b,"},
		{"a comment that lists the columns", format{}, "k v", "# k, v\nk,v\na,1\n", "a,1"},
		{"a header that is a comment", format{}, "k v", "# k, v\na,1\n", "a,1"},
		{"columns by their number", format{}, "x#2 x #2 #1", ",x,x,,\n1,2,3,4,\n", "3,2,4,1"},
		{"row names", format{RowNames: "row"}, "row v", "\"k\"\t\"v\"\n\"r\"\ta\t1\n", "r,1"},
		{"row names below an empty cell", format{RowNames: "row"}, "row v", "\"\",k,v\nr,a,1\n", "r,1"},
		{"escapes", format{Backslash: true}, "k v", "k,v\n\"a\\\",\\\\\",b\\,c\nC:\\new,\"\"\"\"\nd\\\ne,f\n", "a\",\\,b,c|C:\\new,\"|d\ne,f"},
		{"a database's escapes", format{Backslash: true, NoQuote: true}, "k v", "k\tv\na\\tb\\n\t\\N\n", "a\tb\n,\\N"},

		{"a cell too many, and the last empty", format{}, "k v", "k,v\na,\nb,c,\nd,1\n", "error: a:3: the row has 3 cells, but the header has 2"},
		{"so too in the first row", format{}, "k v", "k,v\nb,c,\na,\nd,1\n", "error: a:2: the row has 3 cells"},
		{"and with no header", bare, "k v", "a,1\nb,c,\n", "error: a:2: the row has 3 cells"},
		{"and among spare delimiters", format{}, "k v", "k,v,\na,1,\nb,c,,\n", "error: a:3: the row has 4 cells"},
		{"a cell too few among them", format{}, "k v", "k,v\na,1,\nb,2,\n3,\n", "error: a:4: the row has 2 cells, but the file's first rows have 3"},
		{"a value in the spare cell", format{}, "k v", "k,v\n" + strings.Repeat("a,1,\n", 30) + "b,c,2\n", "error: a:32: the row has a value beyond"},
		{"row names with no key", format{}, "k v", "k,v\nr,a,1\ns,b,2\n", "error: a:2: ...row names...row_names: row"},
		{"an escaped quote with no key", format{}, "k", "k,v\n\"a\\\"b\",1\n", "error: a:2: ...escape: backslash"},
		{"an escaped delimiter with no key", format{}, "k", "k,v\na,1\nb\\,c,1\n", "error: a:3: ...escape: backslash"},
		{"a comment with no key", format{}, "k", "k,v\na,1\n# end\n", `error: a:3: ...comment: "#"`},
		{"another delimiter", format{}, "k v", "k v\na 1\n", "error: a:1: ...delimiter: space"},
		{"JSON", format{}, "n", `{"k":1,"v":2}`, "error: a:1: ...format: jsonl"},
		{"error position", bare, "k v", "a,\"x\ny\"\nb\n", "error: a:3: column v: the row ends before it"},
		{"short row with its end unused", bare, "k", "a,1\nb\nc,2\n", "error: a:2: column v"},
		{"long row", bare, "k", "a,1\nb,2,3\n", "error: a:2: the row has 3 cells"},
		{"text after a quote in an unused cell", bare, "k", "a,1\nb,\"x\"y\n", "error: a:2: cell 2 goes on...quote: none"},
		{"unclosed quote", bare, "k", "a,1\nb,\"x\nc,2\n", "error: a:2: the quote that opens cell 2 is never closed"},
		{"the earliest row wins", bare, "k:int v:int", "1,1\n2,y\nx,3\n4\n", `error: a:2: column v: "y" is not an int`},
		{"then the first field", bare, "k:int v:int", "1,1\r\nx,y\n", "error: a:2: column k"},
		{"unused bad value", bare, "k:int", "1,x\n", "1"},
		{"the file's spelling of the name", format{}, "unitcount:int", "Unit Count\nx\n", "error: a:2: column Unit Count: "},
		{"units", format{}, "v:int", "k,v\n,kg\na,1\n", "error: a:2: ...add units: 1"},
		{"totals", format{}, "v:int", "k,v\na,1\nTOTAL,\n", "error: a:3: ...add comment: \"TOTAL,\""},
		{"totals that convert", format{}, "v:int", "k,v\na,1\nGrand total:,1\n,\n\n", `error: a:3: the last row looks like...comment: "Grand total:,"`},
		{"totals that are wanted", format{KeepTotals: true}, "v:int", "k,v\na,1\nTotal,1\n", "1|1"},
		{"totals that are not", format{}, "v:int", "k,v\nTotal,1\nTotalEnergies,2\n", "1|2"},
		{"title and no header", bare, "k", "Report\na,1\n", "error: a:1: ...add skip"},
		{"no such column", format{}, "k w", "k,v\n1,2\n", `error: a:1: no column "w" among "k", "v"`},
		{"two such columns", format{}, "k", "k,k\n1,2\n", "error: a:1: column k: both column 1"},
		{"data above the header", format{}, "k v", "a,1\nk,v\nb,2\n", "error: a:1: this row looks like data...skip: 1"},
		{"legacy encoding", format{}, "k", "k\ne\n\xe9\n", "error: a:3: column k: ...encoding: windows-1252"},
		{"wrong encoding", format{Encoding: charset.Named("shift_jis")}, "k", "k\na\n\x81\n", "error: a:3: ...it is not shift_jis"},
		{"UTF-16 with no mark", format{}, "k", inUTF16("k,v\na,1\n", false), "error: a:1: ...encoding: utf-16le"},
		{"UTF-16 that is named", format{Encoding: charset.Named("UTF-16LE")}, "k", inUTF16("k,v\né,1\n", false), "é"},
		{"a mark overrides the name", format{Encoding: charset.Named("latin1")}, "k", "\ufeffk\né\n", "é"},
		{"U+FFFD in UTF-16", format{}, "k", inUTF16("\ufeffk\na\ufffd\n", true), "a\ufffd"},
		{"a header in another encoding", format{}, "größe", "gr\xf6\xdfe\n1\n", "error: a:1: no column...encoding: windows-1252"},
		{"broken UTF-16", format{}, "k", inUTF16("\ufeffk\na\n", false) + "\x00\xd8a\x00", "error: a:3: ...UTF-16"},
		{"spreadsheet", format{}, "k", "PK\x03\x04k", "error: a: ...save it as CSV"},
		{"tar archive", format{}, "k", "k.csv" + strings.Repeat("\x00", 252) + "ustar", "error: a: ...tar archive"},
	} {
		t.Run(c.name, func(t *testing.T) {
			expect(t, read(t, source(t, &c.format, fields(c.fields), c.text), upTo(len(c.text))...), c.want)
			packed := gzipped(c.text)
			expect(t, read(t, source(t, &c.format, fields(c.fields), packed), upTo(len(c.text))...), c.want)
		})
	}
}

// Advice that drops a row is only for a row that looks like no data.
func TestOneBadValueIsNoRowOfUnits(t *testing.T) {
	for first, units := range map[string]bool{
		"a,x,2": false, "a,n/a,n/a": false, "a,1.5,2": false, "a,,2": false, "a,$1,$2": false, "a,1": false,
		",kg,": true, ",$,-": true, "name,kg,m": true, "a,(kg),": true,
	} {
		got := read(t, source(t, csvFormat, fields("v:int w:int"), "k,v,w\n"+first+"\nb,1,2\nc,3,4\n"), 0)
		if !strings.HasPrefix(got, "error: a:2: ") || strings.Contains(got, "units: 1") != units {
			t.Errorf("%s: %s", first, got)
		}
	}
}

func TestRecordLimit(t *testing.T) {
	const limit = 64 << 10
	rows := strings.Repeat("c,3\n", limit)
	for text, want := range map[string]string{
		"k,v\n1,\"" + strings.Repeat("\n", limit-5) + "\"\n": "1",
		"k,v\n1,\"" + strings.Repeat("\n", limit-4) + "\"\n": "error: a:2: the record is longer than the limit of 65536 bytes",
		"k,v\n1,2\n2,\"\n" + rows:                            "error: a:3: the record is longer...max_record",
	} {
		for _, content := range []string{text, gzipped(text)} {
			s := source(t, &delimited.Format{}, fields("k"), content)
			s.MaxRecord = limit
			expect(t, read(t, s, 0, 4096, limit-1, limit, limit+9), want)
		}
	}
}

// Whatever encoding/csv writes must be read back, through every path.
func TestRandomTables(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "17", "bcdefghijklmnop", ",", "\"", "\n", "\r\n", " x", "é", "\n1,2\n", "#"}
	for range 60 {
		width, odd := 1+random.IntN(9), random.IntN(30)
		var names, want []string
		var used []int
		for i := range width {
			if names = append(names, fmt.Sprint("c", i)); i == width-1 && used == nil || random.IntN(2) == 0 {
				used = append(used, i)
			}
		}
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Write(names)
		for range random.IntN(1500) {
			record := make([]string, width)
			for i := range record {
				for range random.IntN(3) {
					if random.IntN(1+odd*odd) == 0 {
						record[i] += pieces[random.IntN(len(pieces))]
					} else {
						record[i] += pieces[random.IntN(3)]
					}
				}
			}
			if strings.Join(record, "") == "" {
				continue
			}
			w.Write(record)
			var cells []string
			for _, i := range used {
				cells = append(cells, record[i])
			}
			want = append(want, strings.Join(cells, ","))
		}
		w.Flush()
		var list []string
		for _, i := range used {
			list = append(list, names[i])
		}
		for _, content := range []string{text.String(), gzipped(text.String())} {
			s := source(t, &delimited.Format{}, fields(strings.Join(list, " ")), content)
			expect(t, read(t, s, 0, 50+random.IntN(100), 1000+random.IntN(20000)), strings.Join(want, "|"))
		}
	}
}

// On any bytes, good or bad, the short cuts must change nothing.
func FuzzDelimited(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{",", "\n", "\"", "\\", "\\\"", "\r", " ", "#", "\t", "\"\"", "x", "\r\n", ",\"", "\","}
	for range 250 {
		var text []byte
		for range random.IntN(60) {
			cell := func() string { return []string{"a", "", "\"b,c\"", "\"d\ne\"", "fghij"}[random.IntN(5)] }
			line := cell() + "," + cell() + []string{"\n", "\r\n"}[random.IntN(2)]
			if at := random.IntN(len(line)); random.IntN(20) == 0 {
				line = line[:at] + pieces[random.IntN(len(pieces))] + line[at:]
			}
			text = append(text, line...)
		}
		f.Add(text, uint8(random.IntN(256)))
	}
	f.Fuzz(func(t *testing.T, text []byte, seed uint8) {
		format := &delimited.Format{Comment: []string{"#"}, NoTrim: seed&1 == 1, Backslash: seed&2 == 2}
		content := "k,v\n" + string(text)
		if seed%7 == 0 {
			content = strings.ReplaceAll(content, ",", "\t")
		} else if seed%7 == 1 {
			content, format.Delimiter = strings.ReplaceAll(content, ",", " "), " "
		}
		plain := read(t, source(t, format, fields("v k"), content), 0, 1+int(seed%13), 1+int(seed))
		if packed := read(t, source(t, format, fields("v k"), gzipped(content)), 0, 1+int(seed%13), 1+int(seed)); packed != plain {
			t.Errorf("compressed: %q\nplain: %q", packed, plain)
		}
	})
}
