// Package library says what the functions of other people's packages do. It takes a function, and gives the line of
// table.txt that describes it, if there is one. No other part of the compiler names a library's function.
//
// A [Func] is also the form in which package summary gives what it finds in a library's source.
package library

import (
	"go/types"
	"math/bits"
	"strings"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// Runtime is the import path below which the runtime's packages lie.
const Runtime = "github.com/makeparallel/makeparallel/runtime/"

// A Guarantee is something that a function is known to do, or to refrain from. table.txt explains each.
type Guarantee uint32

const (
	Fresh Guarantee = 1 << iota
	New
	Total
	Constant
	Shallow
	Exits
	Outlined
	Modest
	Advances
	Sealed
	Receiver
	Picks
)

// A Hazard is something that a function may do unless that has been ruled out. table.txt explains each.
type Hazard uint32

const (
	Opaque Hazard = 1 << iota // it does more than a Func can say
	Keeps
	Formats
	Hidden
	Global
	Lends
	Wears
	Quotes
	World
	Stdin
	Logs
	Quits
	Syncs
	Starts
	Caller
	Sourced
	Endless
	Drains
	Product
	Adds
	Adjusts
	Recalls // it may call a function that its arguments only lead to
	Embeds  // an error that it returns may hold any memory of its arguments
	Steep   // its time grows faster than its sized arguments do

	AllHazards = Steep<<1 - 1
)

// A Func describes a function. The zero value, like a nil one, guarantees nothing and rules out nothing.
type Func struct {
	Guarantees Guarantee `json:",omitempty"`
	RuledOut   Hazard    `json:",omitempty"`

	Writes  Args         `json:",omitempty"`
	Uses    Args         `json:",omitempty"`
	Fills   Args         `json:",omitempty"`
	Drops   Args         `json:",omitempty"`
	Sized   Args         `json:",omitempty"`
	Invokes []Invocation `json:",omitempty"`
	Reads   []string     `json:",omitempty"` // the packages whose variables it reads

	Cost    float64 `json:",omitempty"`
	Bytes   float64 `json:",omitempty"` // that it allocates, whatever its arguments
	Role    Role    `json:"-"`
	Fast    Name    `json:"-"`
	Special Special `json:"-"`
	Why     string  `json:",omitempty"` // it is opaque

	Standard bool `json:"-"` // it is a line of the table for the standard library or the runtime
}

// These reasons for being opaque say that a function does have effects. Others say only that they cannot be ruled out.
const (
	ChangesState = "it changes the state of a package"
	ChangesFiles = "it opens or changes files"
)

// KnownToAct reports whether the reason that a function is opaque is an effect.
func KnownToAct(why string) bool { return why == ChangesState || why == ChangesFiles }

// Plain returns what a line of the table claims before its properties are added.
func Plain() *Func { return &Func{RuledOut: AllHazards, Cost: 20} }

// Is reports whether f gives any of the guarantees.
func (f *Func) Is(g Guarantee) bool { return f != nil && f.Guarantees&g != 0 }

// May reports whether f has any of the hazards.
func (f *Func) May(h Hazard) bool { return f == nil || f.RuledOut&h != h }

// Allow adds hazards to f.
func (f *Func) Allow(h Hazard) { f.RuledOut &^= h }

// An Invocation is a call of a method on the interface that an argument is or, if Deep, on any that it leads to.
type Invocation struct {
	Arg    int
	Deep   bool `json:",omitempty"`
	Method string
}

// Returned stands, as the Arg of an Invocation, for what the function's callbacks return.
const Returned = -1

// Args is a set of a function's parameters. They count from 0, a receiver first.
type Args uint64

// MaxArgs is the number of parameters that an Args can tell apart.
const MaxArgs = 64

// Arg returns the set that has only parameter i.
func Arg(i int) Args { return 1 << i }

// Has reports whether parameter i is in the set.
func (a Args) Has(i int) bool { return a&Arg(i) != 0 }

// First returns the least parameter in the set, which must not be empty.
func (a Args) First() int { return bits.TrailingZeros64(uint64(a)) }

// A Name is an exported name of a package.
type Name struct{ Path, Name string }

// Of returns the table's line for the function that s calls by name, or nil.
func Of(s *ir.Stmt) *Func {
	if ref, ok := s.Callee.(*ir.FuncRef); ok && s.Op == ir.Call {
		return Describe(ref.Object, ref.Version)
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

// Describe returns the table's line for fn, or nil. The version is that of its module; the standard library and the
// runtime have none.
func Describe(fn *types.Func, version string) *Func {
	if fn.Pkg() == nil {
		return nil
	}
	for l := table.lines[lineKey{fn.Pkg().Path(), ReceiverName(fn), fn.Name()}]; l != nil; l = l.otherwise {
		if l.module.holdsAt(version) {
			return l.Func
		}
	}
	return nil
}

// ReceiverName returns the name of the type whose method fn is, or "" for a plain function.
func ReceiverName(fn *types.Func) string {
	recv := fn.Signature().Recv()
	if recv == nil {
		return ""
	}
	if named := ir.NamedOf(recv.Type()); named != nil {
		return named.Obj().Name()
	}
	return "interface"
}

// MemberName returns the name of fn in its package: Func, or Type.Method.
func MemberName(fn *types.Func) string {
	return strings.TrimPrefix(ReceiverName(fn)+"."+fn.Name(), ".")
}

// Spell returns a name for messages, such as time.Parse or time.Time.Format.
func Spell(fn *types.Func) string { return fn.Pkg().Name() + "." + MemberName(fn) }

// Dynamic describes a method called through an interface on a value that a described function made, or returns nil.
func Dynamic(method string) *Func {
	if line := table.lines[lineKey{dynamicOwner, "", method}]; line != nil {
		return line.Func
	}
	return nil
}

// DynamicFunc describes a call of a function value that a described function made, such as an iterator.
func DynamicFunc() *Func { return Dynamic("func") }

// DynamicAction is DynamicFunc for a value from a function that acts outside the program, such as a context's cancel.
func DynamicAction() *Func { return Dynamic("action") }

// Vouched describes a function that the user has declared pure.
func Vouched() *Func { return Dynamic("vouched") }

// Panic describes what Go does with the value of a panic that nothing recovers from.
func Panic() *Func { return Dynamic("panic") }

// Stateless reports whether the table says that libraries cannot reach each other's memory by way of a package.
func Stateless(path string) bool { return table.traits[trait{"stateless", path}] }

// Container reports whether a package's generic code only moves values about, unless a constraint lets it compare them.
func Container(path string) bool { return table.traits[trait{"container", path}] }

// Sorter reports whether a package only moves the elements of what it is given in an interface, and calls its methods.
func Sorter(path string) bool { return table.traits[trait{"sorter", path}] }

// Settable reports whether opaque code may set the variables of a package, though it is stateless.
func Settable(path string) bool { return path == Stdout.Path }
