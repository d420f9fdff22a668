// Package library describes the functions that are known by their types alone: the standard library and the runtime.
// No other part of the compiler names one. A function that the table lacks may do anything.
package library

import (
	_ "embed"
	"fmt"
	"go/types"
	"strconv"
	"strings"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// Runtime is the import path below which the runtime's packages lie.
const Runtime = "github.com/makeparallel/makeparallel/runtime/"

// A Flag is one property of a function. table.txt explains each.
type Flag uint

const (
	Fresh Flag = 1 << iota
	New
	Total
	World
	Exits
	Formats
	Keeps
	Hidden
	Stdin
	Logs
	Product
	Constant
	Syncs
	Outlined
	Shallow
	Lends
	Sized
	Wears
	Quotes
)

var flagNames = map[string]Flag{
	"fresh": Fresh, "new": New, "total": Total, "world": World, "exits": Exits, "formats": Formats, "keeps": Keeps,
	"hidden": Hidden, "stdin": Stdin, "logs": Logs, "product": Product, "constant": Constant, "syncs": Syncs,
	"outlined": Outlined, "shallow": Shallow, "lends": Lends, "sized": Sized, "wears": Wears, "quotes": Quotes,
}

// A Func describes a function. Arguments are counted from 0, a receiver first.
type Func struct {
	flags  Flag
	Writes []int
	Uses   []int
	Fills  int // the first argument that is filled, or -1
	Cost   float64
	Role   Role
	Fast   Name
}

// Is reports whether f has any of the flags.
func (f *Func) Is(flags Flag) bool { return f != nil && f.flags&flags != 0 }

// A Name is an exported name of a package.
type Name struct{ Path, Name string }

//go:embed table.txt
var tableText string

var table = parse(tableText)

func parse(text string) map[string]*Func {
	funcs := map[string]*Func{}
	for line := range strings.Lines(text) {
		names, properties, ok := strings.Cut(line, " : ")
		if strings.HasPrefix(line, "#") || !ok {
			continue
		}
		f := &Func{Fills: -1, Cost: 20}
		for word := range strings.FieldsSeq(properties) {
			if err := f.set(word); err != nil {
				panic(fmt.Sprintf("library table: %s: %v", names, err))
			}
		}
		fields := strings.Fields(names)
		for _, name := range fields[1:] {
			funcs[fields[0]+"."+name] = f
		}
	}
	return funcs
}

func (f *Func) set(word string) error {
	key, value, _ := strings.Cut(word, "=")
	n, err := strconv.Atoi(value)
	switch key {
	case "pure":
		err = nil
	case "writes":
		f.Writes = append(f.Writes, n)
	case "uses":
		f.Uses = append(f.Uses, n)
	case "fills":
		f.Fills = n
	case "cost":
		f.Cost = float64(n)
	case "role":
		f.Role, err = Role(value), nil
	case "fast":
		path, name, _ := strings.Cut(value, ".")
		f.Fast, err = Name{Runtime + path, name}, nil
	default:
		if flagNames[key] == 0 {
			return fmt.Errorf("unknown property %q", word)
		}
		f.flags, err = f.flags|flagNames[key], nil
	}
	return err
}

// Of describes the function that s calls by name, or returns nil.
func Of(s *ir.Stmt) *Func {
	if ref, ok := s.Callee.(*ir.FuncRef); ok && s.Op == ir.Call {
		return Describe(ref.Object)
	}
	return nil
}

// RoleOf returns the role of the function that s calls, if it has one.
func RoleOf(s *ir.Stmt) Role {
	if f := Of(s); f != nil {
		return f.Role
	}
	return ""
}

// Describe returns the table's entry for fn, or nil.
func Describe(fn *types.Func) *Func {
	if fn.Pkg() == nil {
		return nil
	}
	owner := strings.Replace(fn.Pkg().Path(), Runtime, "runtime:", 1)
	if recv := fn.Signature().Recv(); recv != nil {
		named := ir.NamedOf(recv.Type())
		if named == nil {
			return nil
		}
		owner += "." + named.Obj().Name()
	}
	return lookup(owner, fn.Name())
}

// Dynamic describes a method called through an interface on a value that a described function made, or returns nil.
func Dynamic(method string) *Func { return lookup("interface", method) }

// Opaque describes a call of a function value that a described function made, such as an iterator.
func Opaque() *Func { return lookup("interface", "func") }

// Vouched describes a function that the user has declared pure.
func Vouched() *Func { return lookup("interface", "vouched") }

func lookup(owner, name string) *Func {
	if f := table[owner+"."+name]; f != nil {
		return f
	}
	for n := len(name); n >= 0; n-- {
		if f := table[owner+"."+name[:n]+"*"]; f != nil {
			return f
		}
	}
	return nil
}
