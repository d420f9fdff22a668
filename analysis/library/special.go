package library

import (
	"go/types"
	"strings"
)

// A Special names the specialiser for a function that interprets one of its operands.
// What the specialiser calls in the runtime has the function's own name and operands.
type Special string

const (
	ParseTime      Special = "parse-time"      // its first operand is a layout
	FormatTime     Special = "format-time"     // its last operand is a layout
	Match          Special = "match"           // its receiver is a compiled pattern, which it neither changes nor keeps
	CompilePattern Special = "compile-pattern" // its first operand is a pattern
	PrintText      Special = "print"           // see PrintForm
	ScanText       Special = "scan"            // it reads its first operand, a string; see PrintForm
	Trim           Special = "trim"            // its second operand is a cutset
	FormatFloat    Special = "format-float"    // its last operands are a format's letter, a precision and a size
)

// A PrintForm says how a function that prints or scans takes its operands.
type PrintForm struct {
	To     Destination
	Format bool // a format comes before them
	Line   bool // spaces part them, and a newline ends them
}

// A Destination is where printed text goes.
type Destination int

const (
	ToStdout Destination = iota
	ToString             // the result
	ToWriter             // the first operand
	ToSlice              // appended to the first operand
)

// FormOfPrint returns the form of a function whose Special is PrintText or ScanText.
func FormOfPrint(fn *types.Func) PrintForm {
	name := fn.Name()
	to := map[byte]Destination{'S': ToString, 'F': ToWriter, 'A': ToSlice}[name[0]]
	return PrintForm{to, strings.HasSuffix(name, "f"), strings.HasSuffix(name, "ln")}
}

// Names that specialised prints use.
var (
	Writer    = Name{"io", "Writer"}
	AppendInt = Name{"strconv", "AppendInt"}
)
