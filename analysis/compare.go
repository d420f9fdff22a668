package analysis

import (
	"go/token"
	"go/types"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

var timeComparisons = map[library.Role]token.Token{library.Later: token.GTR, library.Earlier: token.LSS, library.SameTime: token.EQL}

// Comparison returns the operator by which s compares two numbers, strings or times, or token.ILLEGAL.
func Comparison(s *ir.Stmt) token.Token {
	switch {
	case s.Op == ir.Binary && ir.Is(s.Dst[0].Typ, types.IsBoolean) && ir.Is(s.Args[0].Type(), types.IsOrdered):
		return s.Tok
	case s.Op == ir.Call && s.Mode == ir.Now && len(s.Dst) == 1:
		return timeComparisons[library.RoleOf(s)]
	}
	return token.ILLEGAL
}
