package analysis

import (
	"fmt"
	"go/types"

	"github.com/makeparallel/makeparallel/analysis/library"
)

// Vouchers are the names of the functions that the user has declared pure on the command line.
// A nil value has none.
type Vouchers struct {
	names []string
	met   map[string]bool
}

// NewVouchers takes names such as pkg.Func and pkg.Type.Method, where pkg is a package's name or its path.
func NewVouchers(names []string) *Vouchers {
	if len(names) == 0 {
		return nil
	}
	return &Vouchers{names: names, met: map[string]bool{}}
}

// Covers reports whether one of the names is that of fn.
func (v *Vouchers) Covers(fn *types.Func) bool {
	if v == nil || fn.Pkg() == nil {
		return false
	}
	covers := false
	for _, name := range v.names {
		if name == library.Spell(fn) || name == fn.Pkg().Path()+"."+library.MemberName(fn) {
			v.met[name], covers = true, true
		}
	}
	return covers
}

// Check returns an error if a name has covered no function so far.
func (v *Vouchers) Check() error {
	if v == nil {
		return nil
	}
	for _, name := range v.names {
		if !v.met[name] {
			return fmt.Errorf("-pure %s: the script calls no such function; write it as pkg.Func or pkg.Type.Method", name)
		}
	}
	return nil
}
