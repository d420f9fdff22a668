package library

import (
	"go/types"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// Sorts is the runtime's package that stands in for the library's sorts.
const Sorts = Runtime + "sorts"

// A Comparator is the way in which a sort is told the order.
type Comparator int

const (
	Natural    Comparator = iota + 1 // it is that of the elements' type
	ByIndices                        // its second operand says whether the element at one index precedes that at another
	ByElements                       // its second operand compares two elements, and gives a sign
	ByMethods                        // its operand has Len, Less and Swap
)

// A Sort is a function that sorts, with the name in package sorts that can stand for it.
type Sort struct {
	Comparator
	Becomes string
	Stable  bool
}

var sorts = map[string]Sort{
	"sort.Ints":               {Natural, "Sort", false},
	"sort.Float64s":           {Natural, "Sort", false},
	"sort.Strings":            {Natural, "Sort", false},
	"slices.Sort":             {Natural, "Sort", false},
	"slices.Sorted":           {Natural, "Sorted", false},
	"sort.Slice":              {ByIndices, "Slice", false},
	"sort.SliceStable":        {ByIndices, "SliceStable", true},
	"slices.SortFunc":         {ByElements, "SortFunc", false},
	"slices.SortStableFunc":   {ByElements, "SortStableFunc", true},
	"slices.SortedFunc":       {ByElements, "SortedFunc", false},
	"slices.SortedStableFunc": {ByElements, "SortedStableFunc", true},
	"sort.Sort":               {ByMethods, "Interface", false},
	"sort.Stable":             {ByMethods, "Stable", true},
}

// fullName returns the name of the function that s calls by name, or "".
func fullName(s *ir.Stmt) string {
	if ref, ok := s.Callee.(*ir.FuncRef); ok && s.Op == ir.Call {
		return ref.Object.FullName()
	}
	return ""
}

// SortOf returns the sort that s calls by name, if it does.
func SortOf(s *ir.Stmt) (Sort, bool) {
	sort, ok := sorts[fullName(s)]
	return sort, ok
}

// HasSorts reports whether a package declares any sort.
func HasSorts(pkg *types.Package) bool { return pkg.Path() == "sort" || pkg.Path() == "slices" }

// Reverses reports whether s wraps a value that has Len, Less and Swap in one whose Less has its operands exchanged.
func Reverses(s *ir.Stmt) bool { return fullName(s) == "sort.Reverse" }

// SortsNaturally reports whether t is a slice whose Len, Less and Swap give the order of its elements' type, NaN aside.
func SortsNaturally(t types.Type) bool {
	return Name{"sort", "IntSlice"}.IsType(t) || Name{"sort", "Float64Slice"}.IsType(t) || Name{"sort", "StringSlice"}.IsType(t)
}

// CollectsList reports whether fn returns the rows of a list in chunks, as a new slice.
func CollectsList(fn *types.Func) bool {
	return fn.Pkg() != nil && Name{fn.Pkg().Path(), ReceiverName(fn)} == List.Becomes && fn.Name() == List.Operations[OpCollect].Method
}

// Reflects reports whether fn can do to a value what the language's own operations can.
func Reflects(fn *types.Func) bool { return fn.Pkg() != nil && fn.Pkg().Path() == "reflect" }

// A Comparison is what a function says of its operands, if none is NaN.
type Comparison int

const (
	Sign         Comparison = iota + 1 // -1, 0 or +1
	Precedes                           // the first is less
	Follows                            // the first is greater
	Equals                             // neither is
	FirstNonzero                       // it returns the first that is not zero
)

var comparisons = map[string]Comparison{
	"cmp.Compare": Sign, "strings.Compare": Sign, "(time.Time).Compare": Sign,
	"cmp.Less": Precedes, "(time.Time).Before": Precedes, "(time.Time).After": Follows, "(time.Time).Equal": Equals,
	"cmp.Or": FirstNonzero,
}

// ComparisonOf returns what the function that s calls by name says, or 0.
func ComparisonOf(s *ir.Stmt) Comparison { return comparisons[fullName(s)] }

// OnlyComputes reports whether f, given only values, has no effect and gives the same results each time, soon enough.
func (f *Func) OnlyComputes() bool {
	const harmless = Quotes | Product | Adds | Embeds
	return !f.May(AllHazards&^harmless) && !f.Is(Exits) && f.Writes|f.Uses|f.Fills|f.Sized == 0
}
