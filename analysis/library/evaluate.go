package library

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// A Datum is an integer, string or boolean or, when Scalar is nil, a slice of them. The zero Datum is also a nil error.
type Datum struct {
	Scalar constant.Value
	List   []constant.Value
}

// Evaluate returns what fn returns for args, or nil if that cannot be had at compile time.
// An argument of interface type must hold a predeclared type.
func Evaluate(fn *types.Func, args []Datum) []Datum {
	if fn.Pkg() == nil || fn.Signature().Recv() != nil {
		return nil
	}
	if evaluate := evaluators[Name{fn.Pkg().Path(), fn.Name()}]; evaluate != nil {
		return evaluate(args)
	}
	return nil
}

var evaluators = map[Name]func([]Datum) []Datum{
	{"strconv", "Itoa"}: func(a []Datum) []Datum { return text(a[0].Scalar.ExactString()) },
	{"strconv", "Atoi"}: func(a []Datum) []Datum {
		if n, err := strconv.ParseInt(a[0].text(), 10, 32); err == nil {
			return append(integer(int(n)), Datum{})
		}
		return nil
	},
	{"strings", "ToLower"}:    func(a []Datum) []Datum { return text(strings.ToLower(a[0].text())) },
	{"strings", "ToUpper"}:    func(a []Datum) []Datum { return text(strings.ToUpper(a[0].text())) },
	{"strings", "TrimSpace"}:  func(a []Datum) []Datum { return text(strings.TrimSpace(a[0].text())) },
	{"strings", "Fields"}:     func(a []Datum) []Datum { return texts(strings.Fields(a[0].text())) },
	{"strings", "Trim"}:       pairwise(strings.Trim, text),
	{"strings", "TrimPrefix"}: pairwise(strings.TrimPrefix, text),
	{"strings", "TrimSuffix"}: pairwise(strings.TrimSuffix, text),
	{"strings", "Split"}:      pairwise(strings.Split, texts),
	{"strings", "Index"}:      pairwise(strings.Index, integer),
	{"strings", "Count"}:      pairwise(strings.Count, integer),
	{"strings", "Contains"}:   pairwise(strings.Contains, truth),
	{"strings", "HasPrefix"}:  pairwise(strings.HasPrefix, truth),
	{"strings", "HasSuffix"}:  pairwise(strings.HasSuffix, truth),
	{"strings", "EqualFold"}:  pairwise(strings.EqualFold, truth),
	{"slices", "Index"}:       func(a []Datum) []Datum { return integer(a[0].index(a[1])) },
	{"slices", "Contains"}:    func(a []Datum) []Datum { return truth(a[0].index(a[1]) >= 0) },
	{"fmt", "Sprintf"}:        sprintf,
}

func pairwise[T any](f func(a, b string) T, result func(T) []Datum) func([]Datum) []Datum {
	return func(a []Datum) []Datum { return result(f(a[0].text(), a[1].text())) }
}

// sprintf leaves alone a format that may show its operands' types, which a Datum does not have.
func sprintf(a []Datum) []Datum {
	var operands []any
	for _, d := range a[1:] {
		if d.Scalar == nil {
			return nil
		}
		operands = append(operands, constant.Val(d.Scalar))
	}
	s := fmt.Sprintf(a[0].text(), operands...)
	if strings.ContainsAny(a[0].text(), "T#") || strings.Contains(s, "%!") {
		return nil
	}
	return text(s)
}

func (d Datum) text() string { return constant.StringVal(d.Scalar) }

func (d Datum) index(x Datum) int {
	return slices.IndexFunc(d.List, func(v constant.Value) bool {
		return x.Scalar != nil && constant.Compare(v, token.EQL, x.Scalar)
	})
}

func text(s string) []Datum { return []Datum{{Scalar: constant.MakeString(s)}} }
func integer(n int) []Datum { return []Datum{{Scalar: constant.MakeInt64(int64(n))}} }
func truth(b bool) []Datum  { return []Datum{{Scalar: constant.MakeBool(b)}} }

func texts(list []string) []Datum {
	var d Datum
	for _, s := range list {
		d.List = append(d.List, constant.MakeString(s))
	}
	return []Datum{d}
}
