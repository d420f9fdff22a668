package compile

import (
	"fmt"
	"go/token"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/script"
	"github.com/makeparallel/makeparallel/platform"
)

// configured makes the program take its defaults from the platform description, before it initialises any other variable.
func configured(p *script.Program, d *platform.Description) (*script.Program, error) {
	if d == nil || !p.Main.Own {
		return p, nil
	}
	values := defaults(d)
	if values == nil {
		return p, nil
	}
	e := p.Edit()
	e.DeclareFirst(p.Main, func(at token.Pos) string {
		return fmt.Sprintf("// These defaults come from the platform description.\nvar _ = %s.Configure(%[1]s.Platform{%s})",
			e.Import(at, library.Runtime+"stage"), strings.Join(values, ", "))
	})
	return e.Apply()
}

// defaults returns the fields of a stage.Platform literal.
func defaults(d *platform.Description) []string {
	var values []string
	for _, value := range []struct {
		set  bool
		text string
	}{
		{d.Workers != 0, fmt.Sprint("Workers: ", d.Workers)},
		{d.Memory != 0, fmt.Sprint("Memory: ", d.Memory)},
		{d.Scratch != "", fmt.Sprintf("Scratch: %q", d.Scratch)},
		{d.Static, "Static: true"},
		{d.Stripe != 0 && d.MPI, fmt.Sprint("Stripe: ", d.Stripe)},
	} {
		if value.set {
			values = append(values, value.text)
		}
	}
	return values
}
