package readergen

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/makeparallel/makeparallel/internal/script"
)

// code is every function outside the standard library, in a form that spells
// out Go's implicit conversions. Generic functions are not instantiated.
type code struct {
	*script.Program
	ssa       *ssa.Program
	functions []*ssa.Function // in source order
}

func buildCode(p *script.Program) *code {
	c := &code{Program: p, ssa: ssa.NewProgram(p.Fset, 0)}
	for _, pkg := range p.Packages {
		var files []*ast.File
		for _, file := range pkg.Files {
			files = append(files, file.Syntax)
		}
		c.ssa.CreatePackage(pkg.Types, files, pkg.Info, true)
	}
	for _, pkg := range p.Packages {
		for _, imported := range pkg.Types.Imports() {
			if c.ssa.Package(imported) == nil {
				c.ssa.CreatePackage(imported, nil, nil, true)
			}
		}
	}
	c.ssa.Build()
	for _, pkg := range slices.Backward(p.Packages) {
		first := len(c.functions)
		c.add(c.ssa.Package(pkg.Types).Func("init"))
		for _, object := range pkg.Info.Defs {
			if f, ok := object.(*types.Func); ok {
				c.add(c.ssa.FuncValue(f))
			}
		}
		slices.SortFunc(c.functions[first:], func(a, b *ssa.Function) int { return cmp.Compare(a.Pos(), b.Pos()) })
	}
	return c
}

func (c *code) add(f *ssa.Function) {
	if f != nil {
		c.functions = append(c.functions, f)
		for _, inner := range f.AnonFuncs {
			c.add(inner)
		}
	}
}

// hasSource reports whether pkg is among those analysed.
func (c *code) hasSource(pkg *types.Package) bool {
	return slices.ContainsFunc(c.Packages, func(p *script.Package) bool { return p.Types == pkg })
}

// instructions yields a function's instructions.
func instructions(f *ssa.Function) func(func(ssa.Instruction) bool) {
	return func(yield func(ssa.Instruction) bool) {
		for _, block := range f.Blocks {
			for _, instruction := range block.Instrs {
				if !yield(instruction) {
					return
				}
			}
		}
	}
}

// place returns the position of an instruction or, since many have none, of
// the next one that has.
func (c *code) place(instruction ssa.Instruction) token.Position {
	rest := instruction.Block().Instrs
	for _, next := range rest[slices.Index(rest, instruction):] {
		if next.Pos().IsValid() {
			return c.Fset.Position(next.Pos())
		}
	}
	return c.Fset.Position(instruction.Parent().Pos())
}

// callee returns the declared function that an instruction calls, or nil.
func callee(instruction ssa.Instruction) *types.Func {
	if call, ok := instruction.(ssa.CallInstruction); ok {
		if f := call.Common().StaticCallee(); f != nil {
			if object, ok := f.Object().(*types.Func); ok {
				return object.Origin()
			}
		}
	}
	return nil
}
