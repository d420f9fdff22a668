package infer

import (
	"cmp"
	"fmt"
	"go/format"
	"go/token"
	"math/bits"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/internal/yamlcheck"
	"github.com/makeparallel/makeparallel/runtime/table"
)

func write(drafts []*draft) (*Result, error) {
	r := &Result{YAML: "sources:\n"}
	var declarations, counts strings.Builder
	for _, d := range drafts {
		row, prefix, label := "Row", "", "rows"
		if len(drafts) > 1 {
			first, size := utf8.DecodeRuneInString(d.variable)
			row, prefix, label = string(unicode.ToUpper(first))+d.variable[size:]+"Row", d.variable+": ", "rows in "+d.variable
		}
		var names, types []string
		for _, c := range d.columns {
			names, types = append(names, c.name), append(types, c.goType)
		}
		fmt.Fprintf(&declarations, "type %s %s\n\nvar %s []%[1]s\n\n", row, structOf(names, types, false), d.variable)
		fmt.Fprintf(&counts, "fmt.Println(len(%s), %q)\n", d.variable, label)
		r.YAML += d.description()
		for _, note := range d.notes {
			r.Notes = append(r.Notes, prefix+note)
		}
	}
	if len(drafts) > 1 {
		r.Notes = append(r.Notes, fmt.Sprintf("the files hold %d tables, going by their columns and names; each has a source of its own", len(drafts)))
	}
	if len(r.YAML) > yamlcheck.MaxBytes {
		r.Notes = append(r.Notes, "the description is larger than one may be; remove the columns that need no saying, or read the table as a matrix")
	}
	imports := `"fmt"`
	if timeField.MatchString(declarations.String()) {
		imports = "(\n\"fmt\"\n\"time\"\n)"
	}
	script, err := format.Source(fmt.Appendf(nil, "package main\n\nimport %s\n\n%sfunc main() {\n%s}\n", imports, &declarations, &counts))
	if err != nil {
		return nil, fmt.Errorf("the drafted script is not valid Go: %w", err)
	}
	r.Go = string(script)
	return r, nil
}

var (
	timeField   = regexp.MustCompile(`(?m)^(\S+ |})\S*time\.Time`)
	plainScalar = regexp.MustCompile(`^[A-Za-z_/][\w./*=-]*$`)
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

// mostKeyBytes is the limit that YAML puts on a key written before a colon.
const mostKeyBytes = 1000

func (d *draft) description() string {
	var text strings.Builder
	key := func(format string, args ...any) { fmt.Fprintf(&text, "    "+format+"\n", args...) }
	fmt.Fprintf(&text, "  %s:\n", scalar(d.variable))
	if len(d.patterns) == 1 {
		key("files: %s", scalar(filepath.ToSlash(d.patterns[0])))
	} else {
		key("files:")
		for _, pattern := range d.patterns {
			key("  - %s", scalar(filepath.ToSlash(pattern)))
		}
	}
	key("format: %s", d.format)
	var packed []string
	for _, f := range d.files {
		if f.compression != "" && !slices.Contains(packed, string(f.compression)) {
			packed = append(packed, string(f.compression))
		}
	}
	if packed != nil && (d.format == datadesc.Parquet || !slices.Equal(packed, []string{"gzip"})) {
		key("compression: %s", list(packed))
	}
	if d.legacy {
		key("# encoding: windows-1252 # The text is not UTF-8. This is the likeliest; check it, and remove the first #.")
	}
	if d.format == datadesc.CSV {
		key("delimiter: %s", cmp.Or(map[string]string{" ": "space"}[d.delimiter], strconv.Quote(d.delimiter)))
		key("header: %t", !d.noHeader)
	}
	for _, optional := range []struct {
		needed bool
		line   string
	}{
		{d.rowNames, "row_names: " + rowNames}, {d.noQuote, "quote: none"}, {d.backslash, "escape: backslash"},
		{d.skip > 0, fmt.Sprint("skip: ", d.skip)}, {d.units > 0, fmt.Sprint("units: ", d.units)}, {d.comment != nil, "comment: " + list(d.comment)},
	} {
		if optional.needed {
			key("%s", optional.line)
		}
	}
	spelling, missing := d.commonSpelling(), d.commonMissing()
	for _, line := range spellingKeys[spelling] {
		key("%s", line)
	}
	if missing != nil {
		key("missing: %s", list(missing))
	}
	if d.splitBy != nil {
		key("split_by: %s # No value is in two of these files. Remove this if later files may differ.", scalar(d.splitBy.name))
	}
	key("columns:")
	for _, c := range d.columns {
		details := []string{"type: " + string(c.typ)}
		if c.layout != "" {
			details = append(details, "layout: "+strconv.Quote(c.layout))
		}
		if spelling == 0 {
			details = append(details, spellingKeys[c.spelling]...)
		}
		if missing == nil && c.missing != nil {
			details = append(details, "missing: "+list(c.missing))
		}
		if c.partition {
			details = append(details, "partition: true")
		}
		value, name := string(c.typ), scalar(c.name)
		if len(details) > 1 {
			value = "{" + strings.Join(details, ", ") + "}"
		}
		if len(name) > mostKeyBytes {
			name = "? " + name + "\n      "
		}
		key("  %s: %s", name, value)
	}
	for _, c := range d.columns {
		if c.remark != "" {
			key("# %q %s.", c.name, c.remark)
		}
	}
	return text.String()
}

var spellingKeys = map[spelling][]string{
	commaGroups:  {`thousands: ","`},
	decimalComma: {`decimal: ","`},
	pointGroups:  {`decimal: ","`, `thousands: "."`},
}

// commonSpelling returns that of all the columns whose numbers have marks, or
// none if they differ, and each column must therefore give its own.
func (d *draft) commonSpelling() (all spelling) {
	for _, c := range d.columns {
		if !c.partition {
			all |= c.spelling
		}
	}
	if bits.OnesCount8(uint8(all)) > 1 {
		return 0
	}
	return all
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
	return chosen(missingWords, typed)
}

// structOf writes a struct with a field for each name. The description gives a
// row's fields their columns' exact names, but only tags can do so for members.
func structOf(names, types []string, members bool) string {
	folds, taken := map[string]int{}, map[string]int{}
	for _, name := range names {
		folds[table.Fold(name)]++
	}
	var fields strings.Builder
	for i, column := range names {
		base := cmp.Or(identifier(column), fmt.Sprint("Column", i+1))
		if m := numberedName.FindStringSubmatch(column); m != nil && m[1] == "" {
			base = fmt.Sprint("Column", i+1)
		}
		name := base
		if taken[base]++; taken[base] > 1 { // No identifier has an underscore of its own.
			name = fmt.Sprint(base, "_", taken[base])
		}
		tag := ""
		if folded := table.Fold(column); folds[folded] > 1 || table.Fold(name) != folded || members && name != column {
			if strings.HasSuffix(column, ",omitempty") {
				column += ",omitempty"
			}
			if tag = "csv:" + strconv.Quote(column); strconv.CanBackquote(tag) {
				tag = "`" + tag + "`"
			} else {
				tag = strconv.Quote(tag)
			}
		}
		fmt.Fprintln(&fields, name, types[i], tag)
	}
	return "struct {\n" + fields.String() + "}"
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
