// Package relocate takes a program in which helper packages were rewritten, and gives one whose packages are initialised as the
// script's are, or the reason that its helpers must be left as they were.
//
// A rewritten helper gets a new import path, and so does each that imports it. It also imports the runtime. Go orders packages by
// their paths and imports, so either may change what is initialised first, and reflection can show the path.
package relocate

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/internal/script"
)

// An Obstacle is something by which the script could tell that a helper has been rewritten.
type Obstacle struct {
	Pos    token.Pos // in the loaded program
	Reason string
}

// Settle returns p, which was rewritten from the script that the facts are about, with its helpers initialised in the script's order.
// If the script could still tell, it returns an obstacle instead.
func Settle(facts *analysis.Facts, p *script.Program) (*script.Program, *Obstacle, error) {
	loaded, displaced := facts.Script, displacedIn(p)
	var active []*startup
	for _, pkg := range loaded.Packages[:len(loaded.Packages)-1] {
		if s := startupOf(loaded, pkg); s.acts.IsValid() {
			active = append(active, s)
		}
	}
	// Those before the first that is displaced keep their places. Each of the rest imports the one before it.
	e, first := p.Edit(), slices.IndexFunc(active, func(s *startup) bool { return slices.Contains(displaced, s.path()) })
	for i := max(first, 1); first >= 0 && i < len(active); i++ {
		if before := active[i-1].path(); !imports(loaded, active[i].path(), before) {
			e.Append(p.Package(active[i].path()), "order.go", fmt.Sprintf("import _ %q // which the script initialises first", before))
		}
	}
	p, err := e.Apply()
	if err != nil {
		return nil, nil, err
	}
	displaced = displacedIn(p)
	if obstacle := cmp.Or(embedsSource(loaded, displaced), showsPath(facts, displaced)); obstacle != nil {
		return nil, obstacle, nil
	}
	order, err := loaded.PackageOrder()
	for _, s := range active {
		if !slices.Contains(displaced, s.path()) {
			continue
		} else if rival := s.rival(order); rival != "" {
			return nil, &Obstacle{s.acts, fmt.Sprintf("package %s might be initialised after %s, which could tell", s.pkg.Types.Name(), rival)}, err
		}
	}
	return p, nil, err
}

func displacedIn(p *script.Program) (paths []string) {
	for _, pkg := range p.Displaced() {
		paths = append(paths, pkg.Types.Path())
	}
	return paths
}

// imports reports whether one package of the loaded program is another, or imports it at any depth.
func imports(loaded *script.Program, from, to string) bool {
	return slices.Contains(loaded.Dependencies(from), to)
}
