// Package relocate takes a program in which helper packages were rewritten, and gives one whose packages are initialised as the
// script's are, or the reason that its helpers must be left as they were.
//
// A rewritten helper gets a new import path, and so does each that imports it. It also imports the runtime. Go orders packages by
// their paths and imports, so either may change what is initialised first, and reflection can show the path.
package relocate

import (
	"fmt"
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/internal/script"
)

// An Obstacle is something by which the script could tell that a helper has been rewritten.
type Obstacle struct {
	Pos    token.Pos // in the loaded program
	Reason string
}

// Settle returns p, which was rewritten from loaded, with each helper whose initialisation has effects importing the one
// that came before it. If that is not enough, it returns an obstacle instead.
func Settle(loaded, p *script.Program) (*script.Program, *Obstacle, error) {
	if len(p.Displaced()) == 0 {
		return p, nil, nil
	}
	order, err := loaded.PackageOrder()
	if err != nil {
		return nil, nil, err
	}
	var active []*startup
	for _, pkg := range loaded.Packages[:len(loaded.Packages)-1] {
		if s := startupOf(loaded, pkg); s.acts.IsValid() {
			active = append(active, s)
		}
	}
	e := p.Edit()
	for i := 1; i < len(active); i++ {
		if before := active[i-1].path(); !imports(loaded, active[i].path(), before) {
			e.Append(p.Package(active[i].path()), "order.go", fmt.Sprintf("import _ %q // which the script initialises first", before))
		}
	}
	if p, err = e.Apply(); err != nil {
		return nil, nil, err
	}
	var displaced []string
	for _, pkg := range p.Displaced() {
		displaced = append(displaced, pkg.Types.Path())
	}
	for _, s := range active {
		if !slices.Contains(displaced, s.path()) {
			continue
		} else if rival := s.rival(order); rival != "" {
			return nil, &Obstacle{s.acts, fmt.Sprintf("package %s might be initialised after %s, which could tell,", s.pkg.Types.Name(), rival)}, nil
		}
	}
	if shown := showsPath(loaded, displaced); shown != nil {
		return nil, shown, nil
	}
	return p, nil, nil
}

// imports reports whether one package of the loaded program is another, or imports it at any depth.
func imports(loaded *script.Program, from, to string) bool {
	return slices.Contains(loaded.Dependencies(from), to)
}
