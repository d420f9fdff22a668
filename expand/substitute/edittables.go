package substitute

import (
	"fmt"
	"go/ast"
	"go/token"
	"strings"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/internal/ir"
)

func (w *writer) table(s *slot) {
	if s.made != nil {
		_, op := tableOperation(s.made)
		w.call(w.pkg, s.node.(*ast.CallExpr), op.Call)
		if s.columns != nil {
			w.insert(s.node.(*ast.CallExpr).Rparen, ", %s", strings.Join(s.columns, ", "))
		}
	}
	for _, u := range filter(s.uses, func(u *use) bool { return !u.hands() }) {
		switch op := s.form.Operations[u.name]; n := u.node.(type) {
		case *ast.RangeStmt:
			w.readerLoop(n, op)
		case *ast.IndexExpr:
			if index, _ := ir.IntOf(u.stmt.Place.Index); u.name == library.OpHead {
				w.insert(n.X.End(), ".%s(%d)", op.Method, index+1)
			} else {
				w.operate(n, op, n.X, n.Index)
			}
		case *ast.SliceExpr:
			operands, texts := []ast.Expr{n.X}, []string{"", "." + op.Method + "("}
			if n.Low != nil {
				operands, texts = append(operands, n.Low), append(texts, "")
			} else {
				texts[1] += "0"
			}
			if n.High != nil {
				texts[len(texts)-1] += ", "
				operands, texts = append(operands, n.High), append(texts, "")
			}
			texts[len(texts)-1] += ")"
			w.splice(n, operands, texts...)
		case *ast.CallExpr:
			if op.Method != "" {
				w.operate(n, op, n.Args...)
			} else {
				w.call(w.pkg, n, op.Call)
			}
		case *ast.ExprStmt:
			variable, from := sortedBy(u)
			w.sort(u, variable, from, "", fmt.Sprintf("%d, ", from))
		}
	}
}

// readerLoop turns a range over a table into a loop that reads its records.
func (w *writer) readerLoop(loop *ast.RangeStmt, op library.Operation) {
	pass, record, end := w.local("table"), w.local("record"), w.local("end")
	names, values := []string{text(loop.Value)}, []string{record}
	header, rest := pass, "; ; "
	if !isBlank(loop.Key) {
		at := text(loop.Key) // The body has a copy of this name, which it may change.
		header, rest = pass+", "+at, fmt.Sprintf(", 0; ; %s++ ", at)
		names, values = append(names, text(loop.Key)), append(values, at)
	}
	w.replace(loop.For+token.Pos(len("for")), loop.X.Pos(), " %s := ", header)
	w.replace(loop.X.End(), loop.Body.Lbrace, ".%s()%s", op.Method, rest)
	w.insert(loop.Body.Lbrace+1, " %s, %s := %s.Read(); if %[2]s != nil { break };", record, end, pass)
	w.declareInBody(loop, names, values)
}
