package readergen

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// shared says why calls of an UnmarshalText, each on a value of its own, might
// affect or be affected by each other or the outside world. It returns "" if
// they cannot, and may then run side by side and on text that is no real cell.
//
// The method starts with nothing but its zero receiver and its text, so it can
// only reach shared memory through a package-level variable.
func (c *code) shared(method *types.Func) string {
	if from := c.Library(method.Pkg().Path()); from != nil && from.Standard {
		return ""
	} else if from != nil {
		return "belongs to another module"
	}
	queue := []*ssa.Function{c.ssa.FuncValue(method.Origin())}
	enqueue := func(f *ssa.Function) {
		if f != nil && !slices.Contains(queue, f) {
			queue = append(queue, f)
		}
	}
	for i := 0; i < len(queue); i++ {
		if queue[i] == nil || queue[i].Blocks == nil {
			return "calls a function whose source is not at hand"
		}
		for in := range instructions(queue[i]) {
			if reason := c.sharedBy(in, enqueue); reason != "" {
				return fmt.Sprintf("%s (%s)", reason, c.place(in))
			}
		}
	}
	return ""
}

func (c *code) sharedBy(instruction ssa.Instruction, enqueue func(*ssa.Function)) string {
	switch in := instruction.(type) {
	case *ssa.Go:
		return "starts a goroutine"
	case *ssa.MakeInterface:
		// Its methods may be called through the interface, or by package fmt.
		for selection := range c.ssa.MethodSets.MethodSet(in.X.Type()).Methods() {
			if m := selection.Obj().(*types.Func); c.hasSource(m.Pkg()) && m.Name() != "UnmarshalText" {
				enqueue(c.ssa.FuncValue(m.Origin()))
			}
		}
	case ssa.CallInstruction:
		if builtin, ok := in.Common().Value.(*ssa.Builtin); ok && strings.HasPrefix(builtin.Name(), "print") {
			return "prints"
		}
		if in.Common().IsInvoke() && !isError(in.Common().Value.Type()) {
			return "calls a method of an interface"
		}
	}
	for _, operand := range instruction.Operands(nil) {
		switch v := (*operand).(type) {
		case *ssa.Global:
			if !onlyReads(instruction) {
				return "may change " + v.Name()
			}
		case *ssa.Function:
			switch f, _ := v.Object().(*types.Func); {
			case f == nil:
				enqueue(v)
			case c.hasSource(f.Pkg()):
				enqueue(c.ssa.FuncValue(f.Origin()))
			case !isolated(f):
				return "calls " + f.FullName()
			}
		}
	}
	return ""
}

// computations are the standard packages whose functions touch nothing but their arguments.
var computations = []string{
	"bytes", "cmp", "encoding/base64", "encoding/hex", "encoding/binary", "errors", "maps", "math", "math/big", "math/bits",
	"net/netip", "net/url", "regexp", "slices", "sort", "strconv", "strings", "unicode", "unicode/utf8",
}

func isolated(f *types.Func) bool {
	switch name := f.Name(); {
	case f.Pkg() == nil:
		return true
	case f.Pkg().Path() == "fmt":
		return name == "Errorf" || strings.HasPrefix(name, "S") && !strings.HasPrefix(name, "Scan")
	case f.Pkg().Path() == "time":
		return f.Signature().Recv() != nil || strings.HasPrefix(name, "Parse") || strings.HasPrefix(name, "Unix") ||
			name == "Date" || name == "FixedZone" || name == "LoadLocation"
	}
	return slices.Contains(computations, f.Pkg().Path())
}

// onlyReads reports whether an instruction, and all that is done with its
// result, leaves the shared memory that it is given as it is.
func onlyReads(instruction ssa.Instruction) bool {
	switch in := instruction.(type) {
	case *ssa.UnOp:
		if in.Op != token.MUL {
			return false
		}
	case *ssa.Call:
		if builtin, ok := in.Call.Value.(*ssa.Builtin); ok {
			return builtin.Name() == "len"
		}
		f := callee(in)
		return f != nil && slices.Contains([]string{"slices.Index", "slices.Contains", "slices.BinarySearch"}, f.FullName())
	case *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Field, *ssa.Index, *ssa.Lookup, *ssa.Range, *ssa.Next, *ssa.Extract, *ssa.Slice:
	default:
		return false
	}
	result := instruction.(ssa.Value)
	if immutable(result.Type()) {
		return true
	}
	return !slices.ContainsFunc(*result.Referrers(), func(user ssa.Instruction) bool { return !onlyReads(user) })
}

// immutable reports whether a copy of a value gives no way to change the original.
func immutable(t types.Type) bool {
	if slices.Contains([]string{"error", "time.Time", "*time.Location", "*regexp.Regexp", "*strings.Replacer", "*encoding/base64.Encoding"}, t.String()) {
		return true
	}
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind() != types.UnsafePointer
	case *types.Array:
		return immutable(t.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return !immutable(f.Type()) })
	}
	return false
}
