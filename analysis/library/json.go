package library

import (
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// Codec is the runtime's package for JSON.
const Codec = Runtime + "jsoncodec"

// The specialisers for JSON.
const (
	UnmarshalJSON   Special = "unmarshal-json"    // it takes a text and a target
	UnmarshalJSONv2 Special = "unmarshal-json-v2" // likewise, and then options
	DecodeJSON      Special = "decode-json"       // it takes a decoder and a target
	EncodeJSON      Special = "encode-json"       // its last operand is the value
)

// Decodes reports whether the function decodes JSON into its second operand, and does nothing else with that.
func (s Special) Decodes() bool { return s == UnmarshalJSON || s == UnmarshalJSONv2 || s == DecodeJSON }

// PaysOnce reports whether a single call may have so much to do that it is worth specialising.
func (s Special) PaysOnce() bool { return s.Decodes() || s == EncodeJSON }

// Unmarshals reports whether s decodes the JSON in its first operand into its second, with no options.
func Unmarshals(s *ir.Stmt) bool {
	f := Of(s)
	return f != nil && (f.Special == UnmarshalJSON || f.Special == UnmarshalJSONv2) && len(s.Args) == 2 && s.Mode == ir.Now
}

// The methods by which a value decodes and encodes itself as JSON.
var (
	JSONFillMethods   = []string{"UnmarshalJSON", "UnmarshalJSONFrom", "UnmarshalText"}
	JSONFormatMethods = []string{"MarshalJSON", "MarshalJSONTo", "MarshalText", "AppendText"}
)

// CodecKnows reports whether t is one of the library's types whose methods the runtime need not leave to it.
func CodecKnows(t types.Type) bool {
	return slices.ContainsFunc([]Name{
		Time, {"encoding/json", "RawMessage"}, {"encoding/json", "Number"}, {"encoding/json/jsontext", "Value"},
	}, func(n Name) bool { return n.IsType(t) })
}

// CodecOptions returns the source of the runtime's options for decoding in place of the function fn. Codec is the name of
// the runtime's package there.
func CodecOptions(codec string, fn *types.Func, unused []string, mode ir.DecodeMode) string {
	var options []string
	if unused = slices.DeleteFunc(unused, func(name string) bool { return name == "_" }); len(unused) > 0 {
		options = append(options, "Unused: "+strconv.Quote(strings.Join(unused, " "))+" /* never read, so not stored */")
	}
	// No literal true, which the script may have declared as something else.
	var flags []string
	if mode&ir.DecodeViews != 0 {
		flags = append(flags, codec+".Views")
	}
	if mode&ir.DecodeWhole != 0 {
		flags = append(flags, codec+".Whole")
	}
	if mode&ir.DecodeMethods != 0 {
		flags = append(flags, codec+".Methods")
	}
	if Describe(fn, "").Special == UnmarshalJSONv2 {
		flags = append(flags, codec+".V2")
	}
	if len(flags) > 0 {
		options = append(options, "Mode: "+strings.Join(flags, " | "))
	}
	return codec + ".Options{" + strings.Join(options, ", ") + "}"
}

// The runtime's functions that write an encoded value: plainly, and by a function that they are given first.
var (
	WriteEncoded   = Name{Codec, "WriteEncoded"}
	WriteEncodedBy = Name{Codec, "WriteEncodedBy"}
)

// MayWriteFile reports whether s writes its second operand, and may do so straight to a file that its first is or wraps.
func MayWriteFile(s *ir.Stmt) bool {
	if s.Op != ir.Call || s.Mode != ir.Now {
		return false
	} else if s.Method != nil {
		return s.Method.FullName() == "(io.Writer).Write"
	}
	return RoleOf(s) == WriteFile || Of(s) != nil && WriteEncoded.Names(s.Callee.(*ir.FuncRef).Object)
}
