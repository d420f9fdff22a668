package compile

import (
	"fmt"
	"go/token"
	"io"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/expand/normalise"
	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/ir/lower"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A Dump asks for the lowered form to be printed: the whole program's after a pass, or each loop's after a step.
// Passes that judge the loops of several versions of the program repeat the steps.
type Dump struct {
	After []string
	To    io.Writer
}

// partitionStep names the step that follows those of package normalise.
const partitionStep = "partition"

func (d *Dump) check() error {
	if d == nil {
		return nil
	}
	var names []string
	for _, p := range passes {
		names = append(names, p.name)
	}
	names = append(append(names, normalise.Steps()...), partitionStep)
	for _, name := range d.After {
		if !slices.Contains(names, name) {
			return fmt.Errorf("-dump %s: there is no such pass or step; name one of %s", name, strings.Join(names, ", "))
		}
	}
	return nil
}

func (d *Dump) wants(name string) bool { return d != nil && slices.Contains(d.After, name) }

func (d *Dump) tracer(p *script.Program) ir.Tracer {
	return func(step string, loop token.Pos, list []*ir.Stmt) {
		if d.wants(step) {
			fmt.Fprintf(d.To, "== after %s: the loop at %s\n%s\n", step, p.Fset.Position(loop), ir.Print(list))
		}
	}
}

func (d *Dump) program(pass string, p *script.Program) {
	if !d.wants(pass) {
		return
	}
	for fn := range lower.New(p).Declared() {
		fmt.Fprintf(d.To, "== after %s: %s.%s\n%s\n", pass, fn.Package.Name(), fn.Name, ir.Print(fn.Body))
	}
}
