// Package goroot takes the name of a test file of the standard library, and gives the cases in its tables. It reads the Go
// distribution that runs the test, so an imitation meets the cases that each new version adds.
package goroot

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Path returns where a file such as "time/format_test.go" is. It skips the test if the distribution comes without it.
func Path(t testing.TB, name string) string {
	t.Helper()
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(strings.TrimSpace(string(root)), "src", name)
	if _, err := os.Stat(path); err != nil {
		t.Skip(err)
	}
	return path
}

// Rows returns, for each composite literal and each call in a file, the numbers and strings that stand directly in it.
func Rows(t testing.TB, name string) [][]constant.Value {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), Path(t, name), nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	var rows [][]constant.Value
	for n := range ast.Preorder(file) {
		var elements []ast.Expr
		switch n := n.(type) {
		case *ast.CompositeLit:
			elements = n.Elts
		case *ast.CallExpr:
			elements = n.Args
		}
		var row []constant.Value
		for _, e := range elements {
			if v := value(e); v != nil {
				row = append(row, v)
			}
		}
		if row != nil {
			rows = append(rows, row)
		}
	}
	if rows == nil {
		t.Fatalf("%s has no cases", name)
	}
	return rows
}

// value returns the literal that e is, under any key, sign or conversion, or nil.
func value(e ast.Expr) constant.Value {
	switch e := e.(type) {
	case *ast.BasicLit:
		return constant.MakeFromLiteral(e.Value, e.Kind, 0)
	case *ast.KeyValueExpr:
		return value(e.Value)
	case *ast.UnaryExpr:
		if v := value(e.X); v != nil && e.Op == token.SUB {
			return constant.UnaryOp(e.Op, v, 0)
		}
	case *ast.CallExpr:
		if len(e.Args) == 1 {
			return value(e.Args[0])
		}
	}
	return nil
}

// Strings returns the distinct strings among the Rows of some files, in order.
func Strings(t testing.TB, names ...string) []string {
	t.Helper()
	var all []string
	for _, name := range names {
		for _, v := range slices.Concat(Rows(t, name)...) {
			if v.Kind() == constant.String {
				all = append(all, constant.StringVal(v))
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
