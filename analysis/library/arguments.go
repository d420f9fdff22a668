package library

import (
	"go/types"
	"regexp"
	"strings"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// This file says what follows for a call from the constants that it is given.

var verb = regexp.MustCompile(`%[-+# 0-9.]*.`)

// ShowsOnlyType reports whether s prints its operand i by a constant format whose verb for it is %T.
func ShowsOnlyType(s *ir.Stmt, i int) bool {
	ref, ok := s.Callee.(*ir.FuncRef)
	if !ok || s.Spread || !ref.Typ.Variadic() || !strings.HasSuffix(ref.Object.Name(), "f") ||
		ref.Object.Pkg().Path() != "fmt" && ref.Object.Pkg().Path() != "log" {
		return false
	}
	at := ref.Typ.Params().Len() - 2
	if ref.Object.Signature().Recv() != nil {
		at++
	}
	format, known := ir.StringOf(s.Args[at])
	for _, v := range verb.FindAllString(format, -1) {
		if last := v[len(v)-1]; last == '*' || last == '[' { // These take operands out of turn.
			return false
		} else if last != '%' {
			at++
			known = known && (at != i || last == 'T')
		}
	}
	return known && at >= i
}

// Accepts reports whether s calls a function that panics only on a bad operand, with a constant or a type that is good.
func Accepts(s *ir.Stmt) bool {
	if role := RoleOf(s); role == Contains || role == IndexOf {
		return !ir.Holds(s.Args[1].Type(), types.IsInterface)
	}
	if ref, ok := s.Callee.(*ir.FuncRef); !ok || !isOneOf(ref.Object, "regexp", "MustCompile") {
		return false
	}
	pattern, known := ir.StringOf(s.Args[0])
	_, err := regexp.Compile(pattern)
	return known && err == nil
}
