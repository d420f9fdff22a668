// Package ir defines the lowered form of a script: structured three-address code that points back to the syntax.
//
// Every analysis works on this form and stages are emitted from it. A variable whose address is taken, that a closure
// shares, or that belongs to a package is a cell: the Var holds its address, and it is read by Load and written by
// Store. Every other variable is a register, which only its own function's statements can change.
package ir

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"iter"
	"slices"
)

// A Value is an operand: a *Var, a *Const or a *FuncRef.
type Value interface{ Type() types.Type }

// A Var is a register.
type Var struct {
	Name   string // empty for a temporary
	Typ    types.Type
	Object *types.Var // the script's variable that this stands for, if any
	Cell   bool       // it holds the address of Object
	Global bool       // a cell of a package-level variable; it has no definition
}

// A Const is a constant or, when Val is nil, the zero value of its type.
type Const struct {
	Typ    types.Type
	Val    constant.Value
	Object *types.Const // the name by which the script spelt it, if any
	Node   ast.Expr     // for a nil that the script spells
}

// A FuncRef names a declared function or concrete method. A method takes its receiver as its first argument.
type FuncRef struct {
	Object   *types.Func // never an instance
	TypeArgs []types.Type
	Typ      *types.Signature
	Version  string // of the module that declares it, if that is a library other than the standard one
}

// RefTo returns a reference to a function that is not generic.
func RefTo(fn *types.Func) *FuncRef { return &FuncRef{Object: fn, Typ: fn.Signature()} }

func (v *Var) Type() types.Type     { return v.Typ }
func (c *Const) Type() types.Type   { return c.Typ }
func (f *FuncRef) Type() types.Type { return f.Typ }

// Bool returns a boolean constant.
func Bool(b bool) *Const { return &Const{Typ: types.Typ[types.Bool], Val: constant.MakeBool(b)} }

// Int returns an int constant.
func Int(n int) *Const { return &Const{Typ: types.Typ[types.Int], Val: constant.MakeInt64(int64(n))} }

// Zero returns the zero value of t.
func Zero(t types.Type) *Const { return &Const{Typ: t} }

// IsZero reports whether v is a zero value that has no literal of its own, such as nil.
func IsZero(v Value) bool {
	c, ok := v.(*Const)
	return ok && c.Val == nil
}

// IntOf returns the value of an integer constant.
func IntOf(v Value) (int64, bool) {
	c, ok := v.(*Const)
	if !ok || !Is(c.Typ, types.IsInteger) {
		return 0, false
	}
	if c.Val == nil {
		return 0, true
	}
	return constant.Int64Val(constant.ToInt(c.Val))
}

// BoolOf returns the value of a boolean constant.
func BoolOf(v Value) (value, ok bool) {
	c, ok := v.(*Const)
	if !ok || !Is(c.Typ, types.IsBoolean) {
		return false, false
	}
	return c.Val != nil && constant.BoolVal(c.Val), true
}

// StringOf returns the value of a string constant.
func StringOf(v Value) (string, bool) {
	c, ok := v.(*Const)
	if !ok || c.Val == nil || c.Val.Kind() != constant.String {
		return "", false
	}
	return constant.StringVal(c.Val), true
}

// A PlaceKind says how a place's root leads to storage.
type PlaceKind int

const (
	Local PlaceKind = iota // the root register itself
	Deref                  // what the root points to
	Elem                   // an element of the root slice
)

// A Place is a part of a register or of memory.
type Place struct {
	Kind  PlaceKind
	Root  Value
	Index Value // for Elem
	Path  []Step
	Typ   types.Type
}

// Steps yields each step of the path, after the type of the struct or array that it selects from.
func (p *Place) Steps() iter.Seq2[types.Type, Step] {
	return func(yield func(types.Type, Step) bool) {
		t := p.Root.Type()
		if p.Kind != Local {
			t = ElemOf(t)
		}
		for _, step := range p.Path {
			if !yield(t, step) {
				return
			} else if step.Field != nil {
				t = step.Field.Type()
			} else {
				t = ElemOf(t)
			}
		}
	}
}

// ByFields reports whether the path selects no element of an array.
func (p *Place) ByFields() bool {
	return !slices.ContainsFunc(p.Path, func(step Step) bool { return step.Field == nil })
}

// A Step selects a struct's field or, when Field is nil, an array's element.
type Step struct {
	Field  *types.Var
	Number int // of the field
	Index  Value
	Len    int64 // of the array
}

// An Op is the kind of a statement. In the comments, D is Dst and A is Args.
type Op int

const (
	Copy    Op = iota // D0 = A0
	Unary             // D0 = Tok A0
	Binary            // D0 = A0 Tok A1
	Convert           // D0 = A0, converted to the type of D0
	Load              // D0 = Place
	Store             // Place = A0
	Addr              // D0 = &Place
	New               // D0 = the address of a new variable that holds A0
	Literal           // D0 = a struct, array or slice of A at the positions Keys; or a map of the pairs in A
	Index             // D0 = A0[A1], of a string
	Slice             // D0 = A0[A1:A2:A3]; bounds may be nil, and an array is given by its address
	Lookup            // D0, D1 = A0[A1], of a map; D1 is optional
	Update            // A0[A1] = A2, of a map
	Assert            // D0, D1 = A0.(type of D0); D1 is optional
	Builtin           // D = Name(A)
	Call              // D = Callee(A), or A0.Method(A1...) of an interface
	Closure           // D0 = Func, with its free variables set to A
	Bind              // D0 = the method Callee or Method, bound to A0
	If                // if A0 { Body } else { Else }
	Block             // Body, which a Break may leave
	Loop              // Body, again and again until a Break
	Range             // for D = range A0 { Body }; over a slice or array there is only the index
	Break             // go on after Target
	Return            // return A
	Goto              // go to the Label called Name
	Label             // marks a place called Name
	Row               // D = the operation RowOp on the current row, given A; only in an iteration or a stage
	Decline           // leave this row to the script's own loop; only in an iteration
)

// A Mode says when a Call or Builtin runs.
type Mode int

const (
	Now Mode = iota
	Deferred
	Spawned
)

// Names of builtins that stand for syntax rather than for a predeclared function.
const (
	Send       = "send"       // A0 <- A1
	Receive    = "receive"    // D0, D1 = <-A0
	TryReceive = "tryreceive" // D0 = whether a value can be received from A0 without waiting; it is dropped
	Select     = "select"     // D0 = whether a select statement takes a case
	Unknown    = "unknown"    // anything at all may happen to A, and D may be anything
	Clone      = "clone"      // D0 = a copy of A0 that shares no string with it
)

// A Stmt is one statement. Which fields count depends on Op.
type Stmt struct {
	Op     Op
	Dst    []*Var
	Args   []Value
	Place  *Place
	Tok    token.Token
	Name   string
	RowOp  RowOp
	Number int // of the piece, arena or reduction that RowOp acts on
	Decode DecodeMode
	Keys   []int
	Callee Value
	Method *types.Func
	Func   *Func
	Spread bool // the last argument is followed by "..."
	Mode   Mode
	Body   []*Stmt
	Else   []*Stmt
	Target *Stmt

	Implicit bool // a Convert that the script does not spell
	// Early marks a read that is spelt before a call of the same statement but lowered after it.
	// The language leaves their order open.
	Early bool
	Exits bool // a call that never returns

	Pos    token.Pos
	Blame  token.Pos // the token whose line Go reports for a panic or as a caller, if that is not the first
	Node   ast.Node  // the expression or statement that this is the lowering of, where there is one
	Source ast.Node  // the innermost statement, or loop condition, that holds it
	From   *Stmt     // the call in whose place it was inlined
	Origin *Stmt     // the statement of a loop's turn that it was made from; see iteration.Turn
}

// A Func is a function, with its type parameters substituted.
type Func struct {
	Name    string
	Object  *types.Func // nil for literals and synthetic functions
	Method  *types.Func // that it is or wraps, if any
	Syntax  ast.Node    // *ast.FuncDecl, *ast.FuncLit or nil
	Package *types.Package
	Parent  *Func  // the function that holds a literal
	Params  []*Var // the receiver first
	Free    []*Var
	Results []types.Type
	Body    []*Stmt

	Variadic bool
	Generic  bool // it is an instance, or inside one
	HasGoto  bool
	HasDefer bool // it defers or recovers
	Fixed    bool // a literal that the compiler made, to be called when a stage opens
}

// Implements reports whether fn is a method with one of the names, or the wrapper by which an interface calls one.
func (fn *Func) Implements(names []string) bool {
	return fn.Method != nil && slices.Contains(names, fn.Method.Name())
}
