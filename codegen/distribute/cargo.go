package distribute

import (
	"fmt"
	"go/token"
	"go/types"

	"github.com/makeparallel/makeparallel/analysis"
	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A Cargo is the footprint of some code that is to travel. It writes, for one file, what gives another rank its values.
type Cargo struct {
	*analysis.Footprint
	Facts  *analysis.Facts
	Editor *script.Editor
	Import func(path string) (name string) // into that file
}

// cargo returns that of no code, for the file that holds pos.
func (w *writer) cargo(pos token.Pos) Cargo {
	pkg, _ := w.program.FileOf(pos)
	return Cargo{w.facts.Footprint(pkg.Types), w.facts, w.Editor, func(path string) string { return w.Import(pos, path) }}
}

// Values returns expressions that point to the package-level variables.
func (c Cargo) Values() (values []string) {
	for _, v := range c.Globals {
		if v.Pkg() == c.Home {
			values = append(values, "&"+v.Name())
			continue
		}
		pkg := c.Facts.Package(v.Pkg())
		accessor := c.Editor.Fresh(pkg, "AddressOf_"+v.Name())
		c.Editor.Append(pkg, addedFile, fmt.Sprintf("// %s lets the other ranks be given a copy.\nfunc %[1]s() interface{} { return &%s }", accessor, v.Name()))
		values = append(values, c.Import(v.Pkg().Path())+"."+accessor+"()")
	}
	if c.Zoned {
		values = append(values, "&"+c.Import(library.Runtime+"stage")+".LocalZone{}")
	}
	return values
}

// Guest declares a type whose method Guest gives a rank its own sentinel errors, and then runs body.
func (c Cargo) Guest(name, what, body string) string {
	stage, sentinels := c.Import(library.Runtime+"stage"), ""
	for _, v := range c.Sentinels {
		sentinels += fmt.Sprintf("%s.Sentinel(&%s, %s)\n", stage, v.Name(), c.Facts.Sentinel(v).Val.ExactString())
	}
	return fmt.Sprintf("// %s lets the other ranks %s.\ntype %[1]s struct{}\n\nfunc (%[1]s) Guest() *%[3]s.Guest {\n%s%s}\n", name, what, stage, sentinels, body)
}

func (c Cargo) write(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == c.Home {
			return ""
		}
		return c.Import(p.Path())
	})
}

func (c Cargo) nameable(t types.Type) bool { return c.Facts.From(c.Home).CanNameAt(t, token.NoPos) }
