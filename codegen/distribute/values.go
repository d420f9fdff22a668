package distribute

import (
	"fmt"
	"go/token"
	"go/types"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A cargo is the footprint of some code that is to travel, and writes what gives another rank its values.
type cargo struct {
	*writer
	*analysis.Footprint
}

func (w *writer) cargo(home *script.Package) cargo { return cargo{w, w.facts.Footprint(home.Types)} }

// shared returns expressions, for the file that holds pos, that point to the package-level variables.
func (c cargo) shared(pos token.Pos) (values []string) {
	for _, v := range c.Globals {
		if v.Pkg() == c.Home {
			values = append(values, "&"+v.Name())
			continue
		}
		if pkg := c.facts.Package(v.Pkg()); c.accessors[v] == "" {
			c.accessors[v] = c.Fresh(pkg, "AddressOf_"+v.Name())
			c.Append(pkg, addedFile, fmt.Sprintf("// %s lets the other ranks be given a copy.\nfunc %[1]s() interface{} { return &%s }", c.accessors[v], v.Name()))
		}
		values = append(values, c.Import(pos, v.Pkg().Path())+"."+c.accessors[v]+"()")
	}
	if c.Zoned {
		values = append(values, "&"+c.runtime(pos, "stage")+".LocalZone{}")
	}
	return values
}

// prelude returns statements that give a rank its own sentinel errors.
func (c cargo) prelude(pos token.Pos) (text string) {
	for _, v := range c.Sentinels {
		text += fmt.Sprintf("%s.Sentinel(&%s, %s)\n", c.runtime(pos, "stage"), v.Name(), c.facts.Sentinel(v).Val.ExactString())
	}
	return text
}

// write spells a type for the file that holds pos.
func (c cargo) write(t types.Type, pos token.Pos) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == c.Home {
			return ""
		}
		return c.Import(pos, p.Path())
	})
}

func (c cargo) nameable(t types.Type) bool { return c.facts.From(c.Home).CanNameAt(t, token.NoPos) }
