package readergen

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/makeparallel/makeparallel/datadesc"
	"github.com/makeparallel/makeparallel/internal/build/bundle"
	"github.com/makeparallel/makeparallel/internal/script"
)

const (
	fileName  = "sources.go"
	tablePath = bundle.Runtime + "table"
)

// A writer adds the reading code. All text from a description enters it quoted.
type writer struct {
	*script.Editor
	program *script.Program
}

func (w *writer) add(format string, args ...any) {
	w.Append(w.program.Main, fileName, fmt.Sprintf(format, args...))
}

// use returns the name of a package in the added file.
func (w *writer) use(path string) string { return w.ImportIn(w.program.Main, fileName, path) }

// spell returns a type as the added file writes it.
func (w *writer) spell(t types.Type) string { return w.spellWith(t, w.use) }

func (w *writer) spellWith(t types.Type, use func(path string) string) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == w.program.Main.Types {
			return ""
		}
		return use(pkg.Path())
	})
}

// local returns a name for a local variable that hides no type or package.
func (w *writer) local(name string) string {
	for w.program.Main.Types.Scope().Lookup(name) != nil ||
		slices.ContainsFunc(w.program.Packages, func(p *script.Package) bool { return p.Types.Name() == name }) {
		name += "_"
	}
	return name
}

// function returns a new name made of a verb and the variable's.
func (w *writer) function(verb string, b *binding) string {
	first, size := utf8.DecodeRuneInString(b.Name)
	return w.Fresh(w.program.Main, verb+string(unicode.ToUpper(first))+b.Name[size:])
}

// A literal gathers the fields of a composite literal that are not zero.
type literal []string

func (l *literal) code(key, value string) {
	if value != "" {
		*l = append(*l, key+": "+value)
	}
}

func (l *literal) text(key, value string) {
	if value != "" {
		l.code(key, strconv.Quote(value))
	}
}

func (l *literal) number(key string, value int) {
	if value != 0 {
		l.code(key, strconv.Itoa(value))
	}
}

func (l *literal) flag(key string, value bool) {
	if value {
		l.code(key, "true")
	}
}

// texts breaks a long list into lines.
func (l *literal) texts(key string, values []string) {
	const width = 90
	var lines literal
	for _, value := range values {
		if quoted, last := strconv.Quote(value), len(lines)-1; last >= 0 && len(lines[last])+len(quoted) < width {
			lines[last] += ", " + quoted
		} else {
			lines = append(lines, quoted)
		}
	}
	if len(lines) == 1 {
		l.code(key, "[]string"+lines.line())
	} else if len(lines) > 1 {
		l.code(key, "[]string"+lines.block())
	}
}

func (l literal) line() string { return "{" + strings.Join(l, ", ") + "}" }

func (l literal) block() string {
	if len(l) == 0 {
		return "{}"
	}
	return "{\n" + strings.Join(l, ",\n") + ",\n}"
}

// source adds the function that makes a binding's source, and those that it names.
func (w *writer) source(b *binding) {
	b.maker = w.Fresh(w.program.Main, b.Name+"Source")
	table, row := w.use(tablePath), w.spell(b.element)
	var l literal
	l.text("Variable", b.Name)
	l.texts("Files", b.Files)
	typ, rest := fmt.Sprintf("%s.Source[%s]", table, row), func() {}
	if b.Reader != nil {
		typ = fmt.Sprintf("%s.Reader[%s, %s]", table, w.spell(b.reader.part), row)
		if b.reader.takesFiles {
			l.code("Parts", b.Reader.Parts)
		} else {
			l.code("Parts", fmt.Sprintf("func([]string) ([]%s, error) { return %s() }", w.spell(b.reader.part), b.Reader.Parts))
		}
		l.code("Read", b.Reader.Read)
	} else {
		rest = w.files(&l, b)
	}
	w.add("// %s says where the rows of %s come from.\nfunc %[1]s() *%[3]s {\nreturn &%[3]s%[4]s\n}", b.maker, b.Name, typ, l.block())
	rest()
}

// files fills in a table.Source. It returns a function that adds the
// declarations that the literal names.
func (w *writer) files(l *literal, b *binding) func() {
	table := w.use(tablePath)
	l.code("Format", w.format(b))
	var decoders literal
	for _, c := range b.Compression {
		decoders = append(decoders, w.use(tablePath+"/"+string(c))+".Decoder()")
	}
	if decoders != nil {
		l.code("Decoders", "[]"+table+".Decoder"+decoders.line())
	}
	l.number("MaxRecord", b.MaxRecord)
	l.texts("Missing", b.Missing)
	l.text("Decimal", b.Decimal)
	l.text("Thousands", b.Thousands)

	converted := slices.DeleteFunc(slices.Clone(b.fields), func(f *field) bool { return !f.converted() })
	var fields literal
	for _, f := range converted {
		fields = append(fields, w.field(b, f).line())
	}
	if fields != nil {
		l.code("Fields", "[]"+table+".Field"+fields.block())
	}
	if !b.positional {
		l.flag("AllColumns", b.row == nil)
		if unused := b.unused(); unused != nil {
			l.code("Unused", "[]"+table+".Field"+unused.block())
		}
	}

	if b.row == nil {
		l.code("Convert", fmt.Sprintf("%s.Matrix[%s]", table, w.spell(b.element)))
		if b.ByColumns {
			l.code("Join", fmt.Sprintf("%s.JoinMatrix[%s]", table, w.spell(b.element)))
		}
		return func() {}
	}
	convert, join := w.function("convert", b), ""
	if b.converter = convert; b.ByColumns {
		join = w.function("join", b)
	}
	l.code("Convert", convert)
	l.code("Join", join)
	l.code("Skips", w.skips(b, converted))
	return func() {
		w.convert(convert, b, converted)
		if join != "" {
			w.join(join, b, converted)
		}
	}
}

// unused returns the columns that the files must have, though nothing reads them.
func (b *binding) unused() (unused literal) {
	bound := map[*datadesc.Column]bool{}
	for _, f := range b.fields {
		if bound[f.described] = true; !f.converted() && !f.path {
			unused = append(unused, f.identity().line())
		}
	}
	for _, c := range b.Columns {
		if !bound[c] {
			unused = append(unused, (&field{column: c.Name, described: c}).identity().line())
		}
	}
	return unused
}

// identity starts a table.Field with what decides its column.
func (f *field) identity() (l literal) {
	l.text("Name", f.asked().Name)
	l.text("Column", f.column)
	l.flag("Partition", f.described != nil && f.described.Partition)
	return l
}

func (w *writer) field(b *binding, f *field) literal {
	l := w.item(f)
	l.flag("Key", f.key)
	c := cmp.Or(f.described, new(datadesc.Column))
	if slices.ContainsFunc(f.all(), func(t valueType) bool { return t.kind == kindTime }) {
		l.text("Layout", c.Layout)
		l.text("Zone", cmp.Or(c.Zone, b.Zone))
	}
	l.texts("Missing", c.Missing)
	l.text("Decimal", c.Decimal)
	l.text("Thousands", c.Thousands)
	return l
}

func (w *writer) item(f *field) literal {
	l := f.identity()
	l.code("Kind", w.use(tablePath)+"."+f.kind.name)
	l.number("Bits", f.bits)
	l.flag("Pointer", f.pointer)
	var items literal
	for _, item := range f.items {
		items = append(items, w.item(item).line())
	}
	if items != nil {
		l.code("Items", "[]"+w.use(tablePath)+".Field"+items.block())
	}
	return l
}

// format returns the expression for the source's table.Format.
func (w *writer) format(b *binding) string {
	name := string(b.Format)
	if b.Format == datadesc.CSV {
		name = "delimited"
	}
	pkg := w.use(tablePath + "/" + name)
	var l, places literal
	for _, c := range b.FileColumns() {
		place := literal{"Name: " + strconv.Quote(c.Name), "Offset: " + strconv.Itoa(c.Offset)}
		place.number("Width", c.Width)
		if b.Format == datadesc.Binary {
			place.code("Kind", pkg+"."+binaryKind(c.Type))
			place.flag("BigEndian", c.BigEndian)
		}
		places = append(places, place.line())
	}
	switch b.Format {
	case datadesc.CSV:
		if !b.Header {
			l.texts("Names", columnNames(b.FileColumns()))
		}
		l.text("Delimiter", b.Delimiter)
		l.text("Quote", strings.TrimPrefix(b.Quote, `"`))
		l.flag("NoQuote", b.Quote == "")
		l.flag("Backslash", b.Backslash)
		l.text("RowNames", b.RowNames)
		l.flag("KeepTotals", b.Comment != nil)
	case datadesc.Fixed, datadesc.Binary:
		l.code("Columns", "[]"+pkg+".Column"+places.block())
	}
	l.flag("NoHeader", !b.Header)
	l.number("Units", b.Units)
	l.number("Skip", b.Skip)
	l.flag("NoTrim", !b.Trim)
	l.texts("Comment", b.Comment)
	if b.Encoding != "" && !strings.EqualFold(b.Encoding, "utf-8") {
		l.code("Encoding", w.use(tablePath+"/charset")+".Named("+strconv.Quote(b.Encoding)+")")
	}
	l.number("HeaderSize", b.HeaderSize)
	l.number("RecordSize", b.RecordSize)
	return "&" + pkg + ".Format" + l.block()
}

func binaryKind(t datadesc.Type) string {
	switch {
	case strings.HasPrefix(string(t), "uint"):
		return "Uint"
	case t.Unsized() == datadesc.Int:
		return "Int"
	case t.Unsized() == datadesc.Float:
		return "Float"
	case t == datadesc.Bool:
		return "Bool"
	}
	return "Text"
}
