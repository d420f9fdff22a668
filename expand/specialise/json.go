package specialise

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// The runtime makes its own plan from the type of a JSON target or value. So a call is only told what the type cannot say:
// which fields the program never reads, and whether the target is new and can stay on the stack.
//
//	json.Unmarshal([]byte(line), &e)        jsoncodec.UnmarshalNew(line, &e, jsoncodec.Options{Unused: "Tags"})
//	dec.Decode(&all)                        jsoncodec.Decode(dec, &all, jsoncodec.Options{})
//	enc.Encode(e)                           jsoncodec.Encode(enc, e)

func decodeJSON(c *call) string {
	target := c.operand(1).Type()
	if _, isPointer := target.(*types.Pointer); len(c.Args) != 2 || !isPointer && !types.IsInterface(target) ||
		analysis.HasOwnCoding(target, library.JSONFillMethods) || ir.IsZero(c.Args[0]) {
		return ""
	}
	codec, unused := c.editor.Import(c.syntax.Pos(), library.Codec), c.before.UnusedFields(target)
	options := library.CodecOptions(codec, c.callee, unused, 0)
	switch {
	case library.InRuntime(c.callee): // The decoder has been substituted, and must hear of the call.
		c.editor.Insert(c.syntax.Fun.End(), "With")
		options += ".Decode"
	case c.receiver() != nil:
		c.redirect(codec + ".Decode")
	case analysis.NewTarget(c.flow, c.Stmt) != nil:
		c.redirect(codec + ".UnmarshalNew")
		c.dropConversion(c.syntax.Args[0])
	default:
		c.redirect(codec + ".Unmarshal")
		c.dropConversion(c.syntax.Args[0])
	}
	c.editor.Insert(c.syntax.Args[len(c.syntax.Args)-1].End(), ", "+options)
	if len(unused) > 0 {
		return "its type, less the unused " + strings.Join(unused, ", ")
	}
	return forType(target)
}

// dropConversion makes []byte(s) into (s).
func (c *call) dropConversion(data ast.Expr) {
	if conversion, ok := data.(*ast.CallExpr); ok && c.pkg.Info.Types[conversion.Fun].IsType() && ir.IsString(c.pkg.Info.TypeOf(conversion.Args[0])) {
		c.editor.Replace(conversion.Pos(), conversion.Lparen+1, "")
		c.editor.Replace(conversion.Args[0].End(), conversion.Rparen+token.Pos(len(")")), "")
	}
}

func encodeJSON(c *call) string {
	last := len(c.syntax.Args) - 1
	value := c.pkg.Info.Types[c.syntax.Args[last]]
	if value.IsNil() || value.Value != nil || ir.IsFunc(value.Type) || analysis.HasOwnCoding(value.Type, library.JSONFormatMethods) {
		return ""
	}
	c.redirect(c.editor.Import(c.syntax.Pos(), library.Codec) + "." + c.callee.Name())
	return forType(value.Type)
}

func forType(t types.Type) string {
	if types.IsInterface(t) {
		return "each type that it is given"
	}
	return "its type"
}
