package library

import (
	"go/types"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// A Form says what the runtime can put in place of the values of one type, operation by operation.
// Package substitute checks and rewrites by these entries alone.
type Form struct {
	// Type is a library's type, whose values keep it. An operation that has no entry then needs no replacement.
	Type Name
	// Becomes is the runtime's type for a slice or a map. An operation that has no entry then needs the real value.
	Becomes Name
	// Operations has functions and methods under their full names, and the language's own operations as they are spelt.
	Operations map[string]Operation
}

// An Operation says what becomes of one thing that a script does with a value. The operands stay as they are, a receiver first.
type Operation struct {
	// Call is a function that must be called in its place, and Method a method of the runtime's type that must.
	// A Call accepts any value of the type, substituted or not.
	Call   Name
	Method string
	// Makes says that its first result, or else its first operand, is a substituted value from then on.
	Makes bool

	// Rows is a function that gives a stage all that the operation would yield, and Cursor the type by which prepare reads that.
	Rows, Cursor Name
	// Fills says that Cursor has the library itself decode each row.
	Fills bool
	// InMemory says that Rows reads the value's own bytes, in place.
	InMemory bool
	// Rewinds says that the runtime can make the reads of Rows again, as the script would have made them.
	Rewinds bool
	// Split divides it into prepare and commit.
	Split *Halves
	// Specialised is a function that does the same faster, where its input may be read ahead.
	Specialised Name
}

// Halves turn value.Operation(args) into Commit(value, Prepare(Open(value), args)). Open is called once for each loop,
// so the loop must change none of the value's options. Prepare may take a buffer first, to which it appends.
type Halves struct {
	Open, Prepare, Commit Name
	// Guesses says that Commit checks what Open has found, which may be given nil. Nothing is then assumed of the value.
	Guesses bool
}

// WriteRecord writes a CSV record that has been encoded ahead.
var WriteRecord = scan("WriteRecord")

// CursorRows gives a stage the rows that a script cuts from the front of a string or of bytes.
var CursorRows = Operation{Rows: scan("CutRows"), Cursor: scan("Lines")}

// The language's own operations on slices and maps.
const (
	OpLen       = "len(x)"
	OpRange     = "range x"
	OpLastRange = "range x, for the last time"
	OpAppend    = "append(x, v)"
	OpSpread    = "append(x, s...)"
	OpConcat    = "append(x, y...)" // y is substituted too
	OpCollect   = "x, as a real value"
	OpIsNil     = "x == nil"
	OpGet       = "x[k]"
	OpLookup    = "v, ok = x[k]"
	OpHas       = "_, ok = x[k]"
	OpCount     = "len(x[k])"
	OpHead      = "x[c], for a small constant"
	OpFrom      = "x[i:]"
	OpPart      = "x[i:j]"
	OpSort      = "sort x"
	OpStable    = "sort x, stably"
	OpAdd       = "x[k] = append(x[k], v)"
)

// List is the form of a slice of rows, and Groups that of a map of such slices.
var (
	List = &Form{Becomes: Name{Runtime + "chunk", "List"}, Operations: map[string]Operation{
		OpLen:       {Method: "Len"},
		OpRange:     {Method: "Iter"},
		OpLastRange: {Method: "Drain"},
		OpAppend:    {Method: "Append"},
		OpSpread:    {Method: "AppendSlice"},
		OpConcat:    {Method: "Concat"},
		OpCollect:   {Method: "Collect"},
		OpSort:      {Method: "Sort"},
		OpStable:    {Method: "SortStable"},
	}}
	Groups = &Form{Becomes: Name{Runtime + "chunk", "Groups"}, Operations: map[string]Operation{
		OpLen:       {Method: "Len"},
		OpRange:     {Method: "Keys"},
		OpIsNil:     {},
		OpGet:       {Method: "Get"},
		OpLookup:    {Method: "Lookup"},
		OpHas:       {Method: "Has"},
		OpCount:     {Method: "Count"},
		OpAdd:       {Method: "Append"},
		"maps.Keys": {Method: "KeySeq"},
	}}
)

// Table is the form of what a csv.Reader's ReadAll gives.
var Table = &Form{Becomes: records("Table"), Operations: map[string]Operation{
	"(*encoding/csv.Reader).ReadAll":  {Call: records("ReadAll"), Makes: true},
	"(*encoding/csv.Writer).WriteAll": {Call: records("WriteAll")},

	OpLen:    {Method: "Len"},
	OpGet:    {Method: "At"},
	OpHead:   {Method: "Head"},
	OpFrom:   {Method: "From"},
	OpPart:   {Method: "Part"},
	OpRange:  {Method: "Reader"},
	OpSort:   {Method: "Sort"},
	OpStable: {Method: "SortStable"},
}}

// SortsTable reports whether s calls one of a table's sorts. Its last two operands are the keys and the script's own statement.
func SortsTable(s *ir.Stmt) bool {
	ref, ok := s.Callee.(*ir.FuncRef)
	return ok && s.Op == ir.Call && ref.Object.Pkg() != nil && ref.Object.Pkg().Path() == Table.Becomes.Path &&
		(ref.Object.Name() == Table.Operations[OpSort].Method || ref.Object.Name() == Table.Operations[OpStable].Method)
}

func records(name string) Name { return Name{Runtime + "records", name} }

// GroupSize is the method that gives about the number of elements in one of some chunked groups.
const GroupSize = "Weight"

func scan(name string) Name { return Name{Runtime + "scan", name} }

// Noted returns the runtime's function for a call that may change what is in a file. To move or remove one does not.
func Noted(s *ir.Stmt) (Name, bool) {
	if role := RoleOf(s); role != Create && role != Alter {
		return Name{}, false
	}
	name := s.Callee.(*ir.FuncRef).Object.Name()
	return scan(name), RoleOf(s) == Create || name == "WriteFile" || name == "Truncate"
}

var gzipReader, gzipWriter = Name{"compress/gzip", "Reader"}, Name{"compress/gzip", "Writer"}

// forms are those of libraries' types. The readers of bufio and csv need nothing replaced: a stage takes them as they are.
var forms = []*Form{
	{Type: Name{"bufio", "Scanner"}, Operations: map[string]Operation{
		"(*bufio.Scanner).Scan": {Rows: scan("ScanRows"), Cursor: scan("Lines"), Rewinds: true},
	}},
	{Type: Name{"bufio", "Reader"}, Operations: map[string]Operation{
		"(*bufio.Reader).ReadString": {Rows: scan("DelimitedRows"), Cursor: scan("Lines"), Rewinds: true},
		"(*bufio.Reader).ReadBytes":  {Rows: scan("DelimitedRows"), Cursor: scan("Lines"), Rewinds: true},
		"(*bufio.Reader).ReadLine":   {Rows: scan("ReadLineRows"), Cursor: scan("Lines"), Rewinds: true},
	}},
	{Type: Name{"bytes", "Buffer"}, Operations: map[string]Operation{
		"(*bytes.Buffer).ReadString": {Rows: scan("BufferRows"), Cursor: scan("Lines"), InMemory: true},
	}},
	{Type: Name{"encoding/csv", "Reader"}, Operations: map[string]Operation{
		"(*encoding/csv.Reader).Read":    {Rows: scan("RecordRows"), Cursor: scan("Records"), Rewinds: true},
		"(*encoding/csv.Reader).ReadAll": {Specialised: scan("ReadAll")},
		Runtime + "records.ReadAll":      {Specialised: records("ReadAhead")},
	}},
	{Type: Name{"github.com/jszwec/csvutil", "Decoder"}, Operations: map[string]Operation{
		"(*github.com/jszwec/csvutil.Decoder).Decode": {Rows: scan("StructRows"), Cursor: scan("Structs"), Fills: true, Rewinds: true},
	}},
	{Type: Name{"encoding/json", "Decoder"}, Operations: map[string]Operation{
		"encoding/json.NewDecoder":                       {Call: scan("NewDecoder"), Makes: true},
		"(*encoding/json.Decoder).Decode":                {Call: scan("Decode"), Rows: scan("DecodeRows"), Cursor: scan("Values")},
		"(*encoding/json.Decoder).More":                  {Call: scan("More")},
		"(*encoding/json.Decoder).Token":                 {Call: scan("Token")},
		"(*encoding/json.Decoder).InputOffset":           {Call: scan("InputOffset")},
		"(*encoding/json.Decoder).UseNumber":             {Call: scan("UseNumber")},
		"(*encoding/json.Decoder).DisallowUnknownFields": {Call: scan("DisallowUnknownFields")},
	}},
	{Type: Name{"encoding/csv", "Writer"}, Operations: map[string]Operation{
		"(*encoding/csv.Writer).Write": {Split: &Halves{Open: scan("CommaOf"), Prepare: scan("AppendRecord"), Commit: WriteRecord, Guesses: true}},
	}},
	{Type: Name{"encoding/json", "Encoder"}, Operations: map[string]Operation{
		"(*encoding/json.Encoder).Encode": {Split: &Halves{Open: Name{Codec, "FormatOf"}, Prepare: Name{Codec, "AppendEncoded"}, Commit: WriteEncoded}},
	}},
	{Type: gzipWriter, Operations: map[string]Operation{
		"compress/gzip.NewWriter":       {Call: Name{Runtime + "lag", "NewGzip"}, Makes: true},
		"compress/gzip.NewWriterLevel":  {Call: Name{Runtime + "lag", "NewGzipLevel"}, Makes: true},
		"(*compress/gzip.Writer).Reset": {Call: Name{Runtime + "lag", "ResetGzip"}, Makes: true},
	}},
	{Type: gzipReader, Operations: map[string]Operation{
		"compress/gzip.NewReader":       {Call: Name{Runtime + "gzip", "NewReader"}, Makes: true},
		"(*compress/gzip.Reader).Reset": {Call: Name{Runtime + "gzip", "Reset"}, Makes: true},
	}},
}

// FormOf returns the form of the library's type t, or nil.
func FormOf(t types.Type) *Form {
	for _, form := range forms {
		if form.Type.IsType(t) {
			return form
		}
	}
	return nil
}

// OperationOf returns the entry for the function that s calls or binds by name, and the form that has it. That is nil if none has.
func OperationOf(s *ir.Stmt) (*Form, Operation) {
	if ref, ok := s.Callee.(*ir.FuncRef); ok && ref.Object.Pkg() != nil {
		for _, form := range forms {
			if path := ref.Object.Pkg().Path(); form.Type.Path != path && path != Table.Becomes.Path {
				continue
			}
			if op, ok := form.Operations[ref.Object.FullName()]; ok {
				return form, op
			}
		}
	}
	return nil, Operation{}
}

// Replaces reports whether any operation of the form must be replaced.
func (f *Form) Replaces() bool {
	for _, op := range f.Operations {
		if op.Call != (Name{}) || op.Method != "" {
			return true
		}
	}
	return false
}
