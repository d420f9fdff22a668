package library

import (
	"go/types"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/ir"
)

func bigmap(name string) Name { return Name{Runtime + "bigmap", name} }

// More of the language's own operations on maps.
const (
	OpSet        = "x[k] = v"
	OpIncrease   = "x[k] += v"
	OpDecrease   = "x[k] -= v"
	OpChange     = "x[k] op= v"
	OpDelete     = "delete(x, k)"
	OpClear      = "clear(x)"
	OpRangeKeys  = "for k := range x"
	OpRangeItems = "for _, v := range x"
)

// Partitioned is the form of a map that may stay in a stage's partitions. It keeps its type. An operation that has both a
// Call and a Method becomes Call(x).Method(...).
var Partitioned = &Form{Operations: map[string]Operation{
	OpLen:         {Call: bigmap("Of"), Method: "Len"},
	OpGet:         {Call: bigmap("Of"), Method: "Get"},
	OpLookup:      {Call: bigmap("Of"), Method: "Lookup"},
	OpSet:         {Call: bigmap("Of"), Method: "Set"},
	OpIncrease:    {Call: bigmap("Numbers"), Method: "Add"},
	OpDecrease:    {Call: bigmap("Numbers"), Method: "Subtract"},
	OpChange:      {Call: bigmap("Of"), Method: "Entry"},
	OpDelete:      {Call: bigmap("Of"), Method: "Delete"},
	OpClear:       {Call: bigmap("Of"), Method: "Clear"},
	OpRange:       {Call: bigmap("All")},
	OpRangeKeys:   {Call: bigmap("Keys")},
	OpRangeItems:  {Call: bigmap("Values")},
	OpCollect:     {Call: bigmap("Whole")},
	"maps.All":    {Call: bigmap("All")},
	"maps.Keys":   {Call: bigmap("Keys")},
	"maps.Values": {Call: bigmap("Values")},
}}

// Lending takes the place of the Call of a look-up whose result may be written through, and so must not be a copy.
var Lending = bigmap("Lending")

// MapOperation returns the name of what s does with the map that is its first operand, or "" if it is no such statement of
// the language's own.
func MapOperation(s *ir.Stmt) string {
	switch {
	case len(s.Args) == 0 || s.Args[0] == nil || !ir.IsMap(s.Args[0].Type()):
	case s.Op == ir.Lookup && len(s.Dst) == 2:
		return OpLookup
	case s.Op == ir.Lookup:
		return OpGet
	case s.Op == ir.Update:
		return OpSet
	case s.Op == ir.Range:
		return OpRange
	case s.Op == ir.Builtin:
		return map[string]string{"len": OpLen, "delete": OpDelete, "clear": OpClear}[s.Name]
	}
	return ""
}

// MapIterator returns the name in Partitioned of the function that s calls, or "".
func MapIterator(s *ir.Stmt) string {
	if ref, ok := s.Callee.(*ir.FuncRef); ok && s.Op == ir.Call && s.Mode == ir.Now {
		if _, listed := Partitioned.Operations[ref.Object.FullName()]; listed {
			return ref.Object.FullName()
		}
	}
	return ""
}

// YieldsMapValues reports whether s makes one of those iterators, and that gives more than keys.
func YieldsMapValues(s *ir.Stmt) bool { return MapIterator(s) != "" && MapIterator(s) != "maps.Keys" }

// ReadsPartitioned reports whether fn is part of what stands for a look-up in a map, or for its length. Like those it has no
// effect, and many goroutines may call it at once.
func ReadsPartitioned(fn *types.Func) bool {
	return slices.ContainsFunc([]string{OpGet, OpLookup, OpLen}, func(name string) bool {
		op := Partitioned.Operations[name]
		return fn.Pkg() != nil && fn.Pkg().Path() == op.Call.Path && (fn.Name() == op.Call.Name || fn.Name() == op.Method)
	})
}

// SpellPartitioned returns the script's own form of a call for which ReadsPartitioned holds, with a %s for each operand.
func SpellPartitioned(fn *types.Func) string {
	switch fn.Name() {
	case Partitioned.Operations[OpLen].Call.Name:
		return "%s"
	case Partitioned.Operations[OpLen].Method:
		return "len(%s)"
	}
	return "%s[%s]"
}

// ManagesTasks reports whether s calls the runtime to start, await or stop a task. That looks at nothing which the task uses.
func ManagesTasks(s *ir.Stmt) bool {
	ref, ok := s.Callee.(*ir.FuncRef)
	return ok && ref.Object.Pkg() != nil && ref.Object.Pkg().Path() == Runtime+"stage" && strings.HasPrefix(ReceiverName(ref.Object), "Task")
}
