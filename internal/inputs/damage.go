package inputs

import (
	"bytes"
	"compress/gzip"
	"regexp"
	"slices"
	"strings"
)

// A Damage is a copy of a file with one kind of fault.
type Damage struct {
	Name string
	Data []byte
}

var (
	digit      = regexp.MustCompile(`\d`)
	decimal    = regexp.MustCompile(`-?\d*\.\d+`)
	firstField = regexp.MustCompile(`^[^,;\n]*`)
)

// Damages returns faulty copies of a text of at least ten lines. Faults in rows come a third and two thirds of the way in.
func Damages(data []byte) []Damage {
	text := string(data)
	lines := slices.Collect(strings.Lines(text))
	third := len(lines) / 3
	insert := func(first, second string) []byte {
		return []byte(strings.Join(slices.Concat(lines[:third], []string{first}, lines[third:2*third], []string{second}, lines[2*third:]), ""))
	}
	row := lines[third]
	bare := strings.TrimSuffix(row, "\n")
	quoted := `"` + strings.ReplaceAll(strings.Join(lines[1:9], ""), `"`, `""`) + `"`
	return []Damage{
		{"crlf", []byte(strings.ReplaceAll(text, "\n", "\r\n"))},
		{"no-final-newline", data[:len(data)-1]},
		{"bom", []byte("\ufeff" + text)},
		{"blank-lines", append(insert("\n\r\n\n", "#\"comment\n"), '\n')},
		{"empty", nil},
		{"one-line", []byte(lines[0])},
		{"bad-numbers", insert(digit.ReplaceAllString(row, "x"), digit.ReplaceAllString(row, "y"))},
		{"odd-numbers", insert(decimal.ReplaceAllString(row, "1e-320"), decimal.ReplaceAllString(row, "NaN"))},
		{"short-row", insert(bare[:min(3, len(bare))]+"\n", bare+",;extra\n")},
		{"stray-quote", insert(bare+"5\"\n", `"`+row)},
		{"quoted-rows", insert(quoted+firstField.ReplaceAllString(row, ""), "")},
		{"long-line", insert(strings.Repeat("z", 70000)+row, "")},
		{"not-utf8", insert("\xff\x00\u00a0"+row, "")},
	}
}

// GzipDamages returns compressed forms of a text: whole, in two members, cut short, and empty.
func GzipDamages(data []byte) []Damage {
	pack := func(data []byte) []byte {
		var packed bytes.Buffer
		z := gzip.NewWriter(&packed)
		z.Write(data) // a Buffer cannot fail
		z.Close()
		return packed.Bytes()
	}
	whole, part := pack(data), len(data)/3
	return []Damage{
		{"gz", whole},
		{"gz-members", append(pack(data[:part]), pack(data[part:])...)},
		{"gz-cut", whole[:len(whole)*3/4]},
		{"gz-empty", nil},
	}
}
