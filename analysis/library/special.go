package library

// A Special names the specialiser for a function that interprets one of its operands.
// What the specialiser calls in the runtime has the function's own name and operands.
type Special string

const (
	ParseTime  Special = "parse-time"  // its first operand is a layout
	FormatTime Special = "format-time" // its last operand is a layout
)
