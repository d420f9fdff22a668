package ir

import (
	"cmp"
	"fmt"
	"go/types"
	"math"
	"slices"
)

// A shape is the number of results and operands that an operation has. Many stands for any number.
type shape struct{ leastDst, mostDst, leastArgs, mostArgs int }

const many = math.MaxInt

var shapes = [...]shape{
	Copy: {1, 1, 1, 1}, Unary: {1, 1, 1, 1}, Binary: {1, 1, 2, 2}, Convert: {1, 1, 1, 1},
	Load: {1, 1, 0, 0}, Store: {0, 0, 1, 1}, Addr: {1, 1, 0, 0}, New: {1, 1, 1, 1}, Literal: {1, 1, 0, many},
	Index: {1, 1, 2, 2}, Slice: {1, 1, 4, 4}, Lookup: {1, 2, 2, 2}, Update: {0, 0, 3, 3}, Assert: {1, 2, 1, 1},
	Builtin: {0, 2, 0, many}, Call: {0, many, 0, many}, Closure: {1, 1, 0, many}, Bind: {1, 1, 1, 1},
	If: {0, 0, 1, 1}, Range: {0, 2, 1, 1}, Return: {0, 0, 0, many}, Row: {0, 1, 0, many},
}

// Check returns an error if the statements break an invariant of the form, on which every pass relies:
//
//   - Each statement appears once, and has the results, operands and nested statements that its operation calls for.
//   - A Break to a statement of the list is inside that statement.
//   - A temporary that the list defines is defined earlier than it is used.
func Check(list []*Stmt) error {
	c := checker{seen: map[*Stmt]bool{}, open: map[*Stmt]bool{}, defined: map[*Var]bool{}, used: map[*Var]*Stmt{}}
	return c.list(list)
}

type checker struct {
	seen, open map[*Stmt]bool
	defined    map[*Var]bool
	used       map[*Var]*Stmt // before any definition
}

func (c *checker) list(list []*Stmt) error {
	for _, s := range list {
		if problem := cmp.Or(c.shape(s), c.flow(s)); problem != "" {
			return fmt.Errorf("%s: %s", s.describe(), problem)
		}
		c.open[s] = true
		if err := cmp.Or(c.list(s.Body), c.list(s.Else)); err != nil {
			return err
		}
		delete(c.open, s)
	}
	return nil
}

// describe is String for a statement that may be too malformed to print.
func (s *Stmt) describe() (text string) {
	defer func() {
		if recover() != nil {
			text = fmt.Sprint("operation ", s.Op)
		}
	}()
	return s.String()
}

func (c *checker) shape(s *Stmt) string {
	var want shape
	if int(s.Op) < len(shapes) {
		want = shapes[s.Op]
	}
	switch {
	case len(s.Dst) < want.leastDst || len(s.Dst) > want.mostDst || slices.Contains(s.Dst, nil):
		return "it has the wrong results"
	case len(s.Args) < want.leastArgs || len(s.Args) > want.mostArgs || s.Op != Slice && slices.Contains(s.Args, nil):
		return "it has the wrong operands"
	case (s.Place != nil) != (s.Op == Load || s.Op == Store || s.Op == Addr):
		return "only a load, a store or an address has a place, and each must"
	case len(s.Body) > 0 && s.Op != If && s.Op != Block && !s.IsLoop() || len(s.Else) > 0 && s.Op != If:
		return "it cannot hold other statements"
	case (s.Op == Call || s.Op == Bind) && (s.Callee == nil) == (s.Method == nil):
		return "it needs either a callee or a method"
	case s.Op == Row && s.RowOp == 0:
		return "it does not say what it does to the row"
	case s.Op == If && !Is(s.Args[0].Type(), types.IsBoolean):
		return "its condition is not a boolean"
	}
	return ""
}

func (c *checker) flow(s *Stmt) string {
	if c.seen[s] {
		return "it appears twice"
	}
	c.seen[s] = true
	if s.Op == Break && (s.Target == nil || c.seen[s.Target] && !c.open[s.Target]) {
		return "it is not inside what it leaves"
	}
	for _, v := range s.Uses() {
		if v.Name == "" && !c.defined[v] {
			c.used[v] = s
		}
	}
	for _, v := range s.Dst {
		if c.used[v] != nil {
			return "its result was used by " + c.used[v].describe()
		}
		c.defined[v] = true
	}
	return ""
}
