package script

import (
	"errors"
	"go/token"
	"slices"
	"strings"
)

// ErrInitOrder is the error for edits that would change the order in which package-level variables are initialised.
//
// Go orders them by the names that their initialisers mention, through any depth of functions, but not through
// interfaces or function values. So writing a method's body where only its interface was named can move a variable.
var ErrInitOrder = errors.New("the package's variables would be initialised in another order")

// initialisesAlike reports whether the initialisers that both programs have run in the same order.
func initialisesAlike(p, q *Program) bool {
	before, after := p.initialisers(), q.initialisers()
	return slices.Equal(common(before, after), common(after, before))
}

// initialisers returns where the user declared each variable that has an initialiser, in the order in which those run.
func (p *Program) initialisers() []token.Position {
	var places []token.Position
	for _, pkg := range p.Packages {
		for _, init := range pkg.Info.InitOrder {
			if at := p.Fset.Position(init.Lhs[0].Pos()); at.Filename != GeneratedName {
				at.Filename, at.Offset = pkg.Types.Path()+"/"+at.Filename, 0
				places = append(places, at)
			}
		}
	}
	return places
}

// common returns the first mention of each of the places that others has too.
func common(places, others []token.Position) []token.Position {
	wanted := map[token.Position]bool{}
	for _, at := range others {
		wanted[at] = true
	}
	return slices.DeleteFunc(slices.Clone(places), func(at token.Position) bool {
		defer delete(wanted, at)
		return !wanted[at]
	})
}

// isInitCycle goes by the message, since go/types does not export its codes.
func isInitCycle(err error) bool {
	return err != nil && strings.Contains(err.Error(), "initialization cycle")
}
