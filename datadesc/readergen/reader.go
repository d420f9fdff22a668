package readergen

import (
	"fmt"
	"go/types"

	"github.com/makeparallel/makeparallel/internal/ir"
	"github.com/makeparallel/makeparallel/internal/script"
)

// A reader is the script's own pair of reading functions.
type reader struct {
	part       types.Type
	takesFiles bool
}

func (b *binding) bindReader(p *script.Program) error {
	parts, err := b.findFunction(p, b.Reader.Parts)
	if err != nil {
		return err
	}
	read, err := b.findFunction(p, b.Reader.Read)
	if err != nil {
		return err
	}
	b.reader = &reader{part: elementOfResult(parts), takesFiles: len(b.Files) > 0}

	params, want, why := parts.Signature().Params(), "", "; to be given paths, it needs files in the description"
	ok := params.Len() == 0
	if b.reader.takesFiles {
		want, why = "paths []string", ""
		ok = params.Len() == 1 && types.Identical(params.At(0).Type(), types.NewSlice(types.Typ[types.String]))
	}
	if !ok || b.reader.part == nil {
		return errorAt(p, parts, "%s divides the work of reading %s, so it must be a func(%s) ([]Part, error), for any type Part%s", parts.Name(), b.Name, want, why)
	}
	params = read.Signature().Params()
	if row := elementOfResult(read); row == nil || !types.Identical(row, b.element) || params.Len() != 1 || !types.Identical(params.At(0).Type(), b.reader.part) {
		return errorAt(p, read, "%s reads one part of %s, so it must be a func(%s) ([]%s, error)", read.Name(), b.Name, typeName(b.reader.part), typeName(b.element))
	}
	return nil
}

func (b *binding) findFunction(p *script.Program, name string) (*types.Func, error) {
	f, ok := p.Main.Types.Scope().Lookup(name).(*types.Func)
	if !ok {
		return nil, fmt.Errorf("%s: the script has no function %q; declare it, or correct the name", b.Reader.Pos, name)
	}
	return f, nil
}

// elementOfResult returns T if f is an ordinary function that returns ([]T, error).
func elementOfResult(f *types.Func) types.Type {
	s := f.Signature()
	if s.Results().Len() != 2 || !ir.IsError(s.Results().At(1).Type()) || s.Variadic() || s.TypeParams().Len() > 0 {
		return nil
	}
	if slice, ok := types.Unalias(s.Results().At(0).Type()).(*types.Slice); ok {
		return slice.Elem()
	}
	return nil
}
