package infer

import (
	"cmp"
	"fmt"
	"go/format"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/runtime/table"
)

func (d *draft) write() (*Result, error) {
	variable := d.variable()
	script, err := format.Source([]byte(d.script(variable)))
	if err != nil {
		return nil, fmt.Errorf("the drafted script is not valid Go: %w", err)
	}
	return &Result{YAML: d.description(variable), Go: string(script), Notes: d.notes}, nil
}

// variable names the rows after the first word of the files' names.
func (d *draft) variable() string {
	word := func(path string) string { return strings.ToLower(firstWord.FindString(filepath.Base(path))) }
	name := word(d.paths[0])
	taken := token.IsKeyword(name) || types.Universe.Lookup(name) != nil || slices.Contains([]string{"main", "init", "fmt", "time", "log", "math", "sort", "csv", "json"}, name)
	if taken || name == "" || slices.ContainsFunc(d.paths, func(path string) bool { return word(path) != name }) {
		return "rows"
	}
	return name
}

var (
	firstWord   = regexp.MustCompile(`^[A-Za-z]{3,}`)
	plainScalar = regexp.MustCompile(`^[A-Za-z_/][\w./*-]*$`)
)

// scalar writes text as YAML, whose escapes include Go's.
func scalar(text string) string {
	if plainScalar.MatchString(text) && !slices.Contains([]string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(text)
}

func list(texts []string) string {
	var items []string
	for _, text := range texts {
		items = append(items, scalar(text))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// files returns one pattern if it matches just the files given, in their order.
func (d *draft) files() []string {
	if len(d.patterns) == 1 {
		return d.patterns
	}
	dir, name := filepath.Split(d.patterns[0])
	_, extension, found := strings.Cut(name, ".")
	if found {
		extension = "." + extension
	}
	for _, pattern := range []string{"*" + extension, firstWord.FindString(name) + "*" + extension, "*"} {
		if paths, _ := table.Expand("", []string{dir + pattern}); slices.EqualFunc(paths, d.paths, func(a, b string) bool { return filepath.Clean(a) == filepath.Clean(b) }) {
			return []string{dir + pattern}
		}
	}
	return d.patterns
}

func (d *draft) description(variable string) string {
	var text strings.Builder
	key := func(format string, args ...any) { fmt.Fprintf(&text, "    "+format+"\n", args...) }
	fmt.Fprintf(&text, "sources:\n  %s:\n", scalar(variable))
	if files := d.files(); len(files) == 1 {
		key("files: %s", scalar(filepath.ToSlash(files[0])))
	} else {
		key("files:")
		for _, file := range files {
			key("  - %s", scalar(filepath.ToSlash(file)))
		}
	}
	key("format: %s", d.format)
	if slices.Contains(d.packed, datadesc.Zstd) || d.format == datadesc.Parquet && d.packed != nil {
		key("compression: [gzip, zstd]")
	}
	if d.legacy {
		key("# encoding: windows-1252 # The text is not UTF-8. This is the likeliest; check it, and remove the first #.")
	}
	if d.format == datadesc.CSV {
		key("delimiter: %s", strconv.Quote(d.delimiter))
		key("header: %t", !d.noHeader)
	}
	if d.skip > 0 {
		key("skip: %d", d.skip)
	}
	if d.spelling&(decimalComma|pointGroups) != 0 {
		key(`decimal: ","`)
	}
	if mark := map[spelling]string{commaGroups: ",", pointGroups: "."}[d.spelling]; mark != "" {
		key("thousands: %q", mark)
	}
	missing := d.commonMissing()
	if missing != nil {
		key("missing: %s", list(missing))
	}
	if d.splitBy != nil {
		key("split_by: %s # No value is in two of these files. Remove this if later files may differ.", scalar(d.splitBy.name))
	}
	key("columns:")
	for _, c := range d.columns {
		detail := ""
		if c.layout != "" {
			detail += ", layout: " + strconv.Quote(c.layout)
		}
		if missing == nil && c.missing != nil {
			detail += ", missing: " + list(c.missing)
		}
		value := string(c.typ)
		if detail != "" {
			value = "{type: " + value + detail + "}"
		}
		if c.open != "" {
			value += " # " + c.open
		}
		key("  %s: %s", scalar(c.name), value)
	}
	return text.String()
}

// commonMissing returns the words for a missing value, unless a column of
// strings has one of them, and each column must therefore list its own.
func (d *draft) commonMissing() []string {
	var typed, text uint32
	for _, c := range d.columns {
		if c.typ == datadesc.String {
			text |= c.words
		} else {
			typed |= c.words
		}
	}
	if typed&text != 0 {
		return nil
	}
	return chosen(missingWords, uint64(typed))
}

func (d *draft) script(variable string) string {
	var fields strings.Builder
	imports, taken := `"fmt"`, map[string]bool{}
	for i, c := range d.columns {
		base := cmp.Or(identifier(c.name), fmt.Sprint("Column", i+1))
		name := base
		for n := 2; taken[name]; n++ {
			name = fmt.Sprint(base, "_", n)
		}
		taken[name] = true

		typ := map[datadesc.Type]string{datadesc.Float: "float64", datadesc.Time: "time.Time"}[c.typ]
		typ = cmp.Or(typ, string(c.typ))
		if (c.empty || c.words != 0) && c.typ != datadesc.Float && c.typ != datadesc.String {
			typ = "*" + typ
		}
		if c.typ == datadesc.Time {
			imports = "(\n\"fmt\"\n\"time\"\n)"
		}
		tag := ""
		twin := slices.ContainsFunc(d.columns, func(other *column) bool { return other != c && table.Fold(other.name) == table.Fold(c.name) })
		if twin || table.Fold(name) != table.Fold(c.name) {
			if tag = "csv:" + strconv.Quote(c.name); strconv.CanBackquote(tag) {
				tag = "`" + tag + "`"
			} else {
				tag = strconv.Quote(tag)
			}
		}
		fmt.Fprintln(&fields, name, typ, tag)
	}
	return fmt.Sprintf("package main\n\nimport %s\n\ntype Row struct {\n%s}\n\nvar %s []Row\n\nfunc main() {\nfmt.Println(len(%[3]s), \"rows\")\n}\n", imports, &fields, variable)
}

// identifier makes an exported Go name of a column's, or returns "".
func identifier(column string) string {
	var name strings.Builder
	for word := range strings.FieldsFuncSeq(column, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if word == strings.ToUpper(word) && len(word) > 3 {
			word = strings.ToLower(word)
		}
		if slices.Contains([]string{"id", "url", "ip"}, word) {
			word = strings.ToUpper(word)
		}
		letters := []rune(word)
		letters[0] = unicode.ToUpper(letters[0])
		name.WriteString(string(letters))
	}
	if name.Len() > 0 && !token.IsExported(name.String()) {
		return "X" + name.String()
	}
	return name.String()
}
