package normalise

import (
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A print that has a row number or a running total among its operands stays in the commit, but the rest of it need not:
//
//	fmt.Printf("%4d %s %.2f\n", n, name, v)        text = row format " %s %.2f\n", name, v
//	                                               fmt.Printf("%4d%s", n, text)

// plainVerb matches a verb that takes one operand, and prints it without regard to the others.
var plainVerb = regexp.MustCompile(`%%|%[-+# 0-9.]*[a-zA-Z]`)

func (b *builder) formatAroundState() *iteration.Refusal {
	changed := false
	b.Body = ir.Rewrite(b.Body, func(s *ir.Stmt) []*ir.Stmt {
		if formats := b.formatRuns(s); formats != nil {
			changed = true
			return append(formats, s)
		}
		return []*ir.Stmt{s}
	})
	if changed {
		b.Tidy()
		b.Bind()
	}
	return nil
}

// formatRuns returns statements that format each run of the row's operands in a print, which it makes print their results.
// It returns nil, and changes nothing, if that would save the commit no work.
func (b *builder) formatRuns(s *ir.Stmt) (stmts []*ir.Stmt) {
	role := library.RoleOf(s)
	if role != library.Print && role != library.Fprint || s.Spread || s.Mode != ir.Now || b.Speculated(s) || b.inStateLoop(s) {
		return nil
	}
	callee := s.Callee.(*ir.FuncRef).Object
	kept := callee.Signature().Params().Len() - 1
	operands := s.Args[kept:]
	verbs := append(slices.Repeat([]string{" %v"}, len(operands)), "\n")
	verbs[0] = strings.TrimPrefix(verbs[0], " ")
	if form := library.FormOfPrint(callee); form.Format {
		kept--
		format, _ := ir.StringOf(s.Args[kept])
		verbs = cutFormat(format)
	} else if !form.Line {
		return nil
	}
	isState := func(v ir.Value) bool { return b.TimeOf(v) == iteration.State }
	// Formatting state must call no method, since the others' now come before it.
	if len(verbs) != len(operands)+1 || slices.ContainsFunc(operands, func(v ir.Value) bool { return isState(v) && !b.boxes(v, types.IsNumeric|types.IsString) }) {
		return nil
	}
	printf := b.lookup(library.Formatted(callee)).(*types.Func)
	appendf := b.lookup(library.Appender(printf)).(*types.Func)
	format, args := "", []ir.Value(nil)
	for i := 0; i < len(verbs); {
		end := i
		for end < len(operands) && !isState(operands[end]) {
			end++
		}
		if end == i || end == i+1 && b.boxes(operands[i], types.IsString) {
			format, args, i = format+verbs[i], append(args, operands[i:min(i+1, len(operands))]...), i+1
			continue
		}
		run := &ir.Const{Typ: types.Typ[types.String], Val: constant.MakeString(strings.Join(verbs[i:end], ""))}
		text := s.DeriveRow(ir.RowFormat, &ir.Var{Name: "text", Typ: types.NewSlice(types.Universe.Lookup("byte").Type())}, append([]ir.Value{run}, operands[i:end]...)...)
		box := s.Derive(ir.Convert, &ir.Var{Typ: operands[i].Type()}, text.Dst[0])
		text.Callee, box.Implicit = ir.RefTo(appendf), true
		stmts, format, args, i = append(stmts, text, box), format+"%s", append(args, box.Dst[0]), end
	}
	if stmts != nil {
		s.Callee = ir.RefTo(printf)
		s.Args = slices.Concat(s.Args[:kept], []ir.Value{&ir.Const{Typ: types.Typ[types.String], Val: constant.MakeString(format)}}, args)
	}
	return stmts
}

// cutFormat cuts a format after each verb, and gives the text after the last too. It gives nil if a verb is not plain.
func cutFormat(format string) (verbs []string) {
	if strings.Contains(plainVerb.ReplaceAllString(format, ""), "%") {
		return nil
	}
	from := 0
	for _, match := range plainVerb.FindAllStringIndex(format, -1) {
		if format[match[1]-1] != '%' {
			verbs, from = append(verbs, format[from:match[1]]), match[1]
		}
	}
	return append(verbs, format[from:])
}

// boxes reports whether an operand is a value of one of some predeclared types.
func (b *builder) boxes(operand ir.Value, kinds types.BasicInfo) bool {
	def := b.Graph.Def(operand)
	if def == nil || def.Op != ir.Convert {
		return false
	}
	basic, _ := def.Args[0].Type().(*types.Basic)
	return basic != nil && basic.Info()&kinds != 0
}
