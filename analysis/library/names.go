package library

import (
	"go/types"
	"slices"
	"strings"
)

// Names that the compiler writes into programs or looks for in them.
var (
	Stdout      = Name{"os", "Stdout"}
	Stderr      = Name{"os", "Stderr"}
	StdinFile   = Name{"os", "Stdin"}
	File        = Name{"os", "File"}
	Scanner     = Name{"bufio", "Scanner"}
	EOF         = Name{"io", "EOF"}
	Time        = Name{"time", "Time"}
	Location    = Name{"time", "Location"}
	Date        = Name{"time", "Date"}
	UTC         = Name{"time", "UTC"}
	Poll        = Name{Runtime + "stage", "Poll"}
	ReadAhead   = Name{Files, "ReadAhead"}
	ReadSmall   = Name{Files, "ReadSmall"}
	OpenedFile  = Name{Files, "Opened"}
	PathIn      = Name{Files, "PathIn"}
	CloneString = Name{"strings", "Clone"}
	CloneBytes  = Name{"bytes", "Clone"}
	Clip        = Name{"slices", "Clip"}
	Collect     = Name{"slices", "Collect"}
	JoinStrings = Name{"strings", "Join"}
	MapKeys     = Name{"maps", "Keys"}
	RegisterGob = Name{"encoding/gob", "Register"}
	TypeFor     = Name{"reflect", "TypeFor"}
	PackagePath = Name{"reflect", "PkgPath"}
)

// ProcessSetters are the names of the standard library's functions that change the process's environment or folder.
var ProcessSetters = []string{"Setenv", "Unsetenv", "Clearenv", "Chdir"}

// Names reports whether object is the one that n names.
func (n Name) Names(object types.Object) bool {
	return object.Pkg() != nil && object.Pkg().Path() == n.Path && object.Name() == n.Name
}

// IsType reports whether t is the type that n names.
func (n Name) IsType(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && n.Names(named.Obj())
}

// Appender returns the function that appends to a buffer what the printing function fn writes.
func Appender(fn *types.Func) Name {
	suffixes := map[byte]string{'f': "f", 'n': "ln"}
	return Name{fn.Pkg().Path(), "Append" + suffixes[fn.Name()[len(fn.Name())-1]]}
}

// Formatted returns the print that takes a format, and writes where fn does.
func Formatted(fn *types.Func) Name {
	return Name{fn.Pkg().Path(), strings.TrimSuffix(strings.TrimSuffix(fn.Name(), "ln"), "f") + "f"}
}

// StageImports are the standard packages that a stage may come to import, so that its variables must not have their names.
var StageImports = []string{"bytes", "fmt", "os", "slices", "strings"}

var filters = strings.Fields(`math.IsNaN strings.HasPrefix strings.HasSuffix strings.Contains strings.EqualFold strings.ToLower strings.ToUpper
	(time.Time).Year (time.Time).Month (time.Time).Day (time.Time).Hour (time.Time).Weekday (time.Time).YearDay (time.Time).Unix
	(time.Time).Before (time.Time).After (time.Time).Equal (time.Time).Format`)

// MayFilter reports whether fn only computes, and cannot panic, so that a test which calls it may choose among a source's files.
func MayFilter(fn *types.Func) bool { return slices.Contains(filters, fn.FullName()) }

// ScannerBytes is the method by which a Scanner lends its row.
const ScannerBytes = "Bytes"

// ReuseRecord is the field that makes a record reader return the same slice each time.
const ReuseRecord = "ReuseRecord"

// Slog is the package of structured logging.
const Slog = "log/slog"

// Upgrades are the methods that a library may look for on a reader or writer, beyond those of its interface.
var Upgrades = []string{"ReadByte", "UnreadByte", "ReadRune", "UnreadRune", "WriteTo", "ReadFrom", "WriteString", "WriteByte"}

// FormatMethods are the methods that a formatting function may call on the values that it is given.
var FormatMethods = []string{
	"String", "Error", "Format", "GoString", "MarshalJSON", "MarshalJSONTo", "MarshalText", "AppendText",
	"IsZero", "Unwrap", "Is", "As", "LogValue", "MarshalLogObject", "MarshalLogArray", "MarshalZerologObject", "MarshalZerologArray",
}

// StateOf names the hidden state of a package. The two that log share theirs, since each may write through the other.
func StateOf(path string) string {
	if path == Slog {
		return "log"
	}
	return path
}

// FillMethods are the methods that a decoding function may call on the values that it fills.
var FillMethods = []string{"UnmarshalJSON", "UnmarshalJSONFrom", "UnmarshalText", "UnmarshalCSV", "UnmarshalCSVWithFields", "Scan"}

// Unsafe reports whether a script that imports path can alias memory in ways that no analysis of types can follow.
func Unsafe(path string) bool { return path == "unsafe" || path == "C" }

// Grow is the method that gives a buffer room.
const Grow = "Grow"

// AddSource is the field that makes a log handler name the function that logs, and Handle the method by which
// a handler of the script's own could do the same.
const (
	AddSource = "AddSource"
	Handle    = "Handle"
)

// Words that a library's source must have if it is to read standard input, or to look at its callers.
var (
	StdinWords  = []string{"Stdin", "fmt.Scan", "/dev/stdin"}
	CallerWords = []string{"runtime.Caller", ".Stack(", ".Output("}
)

// Write is the method by which a printing function writes, and Read that by which a reader is filled.
const (
	Write = "Write"
	Read  = "Read"
)
