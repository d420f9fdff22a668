package specialise

import (
	"fmt"
	"go/types"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/runtime/fastfmt"
)

// A scan of a string into variables of predeclared types gets a function that takes each piece. It stores nothing until
// all have been taken, so the library can still start from the beginning.
//
//	fmt.Sscanf(s, "%d,", &n)        func knownSscanf(text string, format string, a1 *int) (int, error) {
//	                                    in := fastfmt.Input{Rest: text}
//	                                    v1 := int(in.Int(fastfmt.Verb{Letter: 'd'}, 0))
//	                                    in.Text(",")
//	                                    if in.Odd { ...fmt.Sscanf... }
//	                                    *a1 = v1
//	                                    return 1, nil
//	                                }
func scanText(c *call) string {
	form := library.FormOfPrint(c.callee)
	first := c.callee.Signature().Params().Len() - 1
	format, what := strings.Repeat("%v", len(c.Args)-first), "its operands' types"
	if form.Format {
		format, _ = c.constant(first - 1)
		what = "its format"
	} else if form.Line {
		format += "\n"
	}
	pieces, _ := fastfmt.SplitScan(format)
	if c.Spread || len(c.Args) == first || len(pieces) != len(c.Args)-first+1 {
		return ""
	}
	var operands []operand
	for i := first; i < len(c.Args); i++ {
		pointer, _ := types.Unalias(c.operand(i).Type()).(*types.Pointer)
		if pointer == nil || !c.isAddress(c.operand(i)) {
			return ""
		}
		o, ok := c.operandOf(pointer.Elem())
		if !ok || o.defined || !pieces[i-first].Verb.Scans(o.kind) {
			return ""
		}
		operands = append(operands, o)
	}
	name := c.declare(fmt.Sprintf("%s %q %v", c.callee.Name(), format, operands), "known"+c.callee.Name(), func(name string) string {
		return fmt.Sprintf("// %s is %s for the format %q.\n", name, library.Spell(c.callee), format) + c.scanner(name, form, pieces, operands)
	})
	if name == "" {
		return ""
	}
	c.redirect(name)
	return what
}

// isAddress reports whether v is the address of a variable, and so is not nil.
func (c *call) isAddress(v ir.Value) bool {
	if v, ok := v.(*ir.Var); ok && v.Cell {
		return true
	}
	def := c.flow.Def(v)
	return def != nil && def.Dst[0].Object == nil && (def.Op == ir.Addr || def.Op == ir.Copy && c.isAddress(def.Args[0]))
}

func (c *call) scanner(name string, form library.PrintForm, pieces []fastfmt.Piece, operands []operand) string {
	params, args := []string{"text string"}, []string{"text"}
	if form.Format {
		params, args = append(params, "format string"), append(args, "format")
	}
	var takes, copies, copiesBack, stores string
	for i, p := range pieces {
		if p.Text != "" {
			takes += fmt.Sprintf("in.Text(%q)\n", p.Text)
		}
		if i == len(operands) {
			break
		}
		o, n := operands[i], i+1
		take := "in.Word()"
		if o.kind == fastfmt.Float {
			take = fmt.Sprintf("%s(in.Float(%d))", o.typ, o.bits)
		} else if o.kind != fastfmt.String {
			take = fmt.Sprintf("%s(in.%s(%s, %d))", o.typ, o.kind, c.verb(p.Verb), o.bits)
		}
		params, args = append(params, fmt.Sprintf("a%d *%s", n, o.typ)), append(args, fmt.Sprint("&v", n))
		takes += fmt.Sprintf("v%d := %s\n", n, take)
		copies += fmt.Sprintf("var v%d %s\n", n, o.typ)
		copiesBack += fmt.Sprintf("if n >= %d {\n*a%[1]d = v%[1]d\n}\n", n)
		stores += fmt.Sprintf("*a%d = v%[1]d\n", n)
	}
	return fmt.Sprintf("func %s(%s) (int, error) {\nin := %s.Input{Rest: text}\n%sif in.Odd || !%[3]s.Allowed {\n"+
		"// The library fills copies, so that the script's variables can stay on the stack.\n%[5]sn, err := %s(%s)\n%sreturn n, err\n}\n%sreturn %d, nil\n}",
		name, strings.Join(params, ", "), c.runtime("fastfmt"), takes, copies, c.original(), strings.Join(args, ", "), copiesBack, stores, len(operands))
}
