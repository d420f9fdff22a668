package ir

import (
	"go/token"
	"go/types"
	"strings"
	"testing"
)

// sample returns `for { t = n < 10; if t {} else { break }; n = n + 1 }` with its parts.
func sample() (list []*Stmt, test, leave *Stmt) {
	n, cond := &Var{Name: "n", Typ: types.Typ[types.Int]}, &Var{Typ: types.Typ[types.Bool]}
	loop := &Stmt{Op: Loop}
	test = &Stmt{Op: Binary, Tok: token.LSS, Dst: []*Var{cond}, Args: []Value{n, Int(10)}}
	leave = &Stmt{Op: Break, Target: loop}
	loop.Body = []*Stmt{test, {Op: If, Args: []Value{cond}, Else: []*Stmt{leave}}, {Op: Binary, Tok: token.ADD, Dst: []*Var{n}, Args: []Value{n, Int(1)}}}
	return []*Stmt{loop}, test, leave
}

func TestPrint(t *testing.T) {
	list, _, _ := sample()
	want := "L1: loop {\n\tt#1 = n < 10\n\tif t#1 {\n\t} else {\n\t\tbreak L1\n\t}\n\tn = n + 1\n}\n"
	if got := Print(list); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestCheck(t *testing.T) {
	if list, _, _ := sample(); Check(list) != nil {
		t.Fatal(Check(list))
	}
	for want, damage := range map[string]func(list []*Stmt, test, leave *Stmt) []*Stmt{
		"appears twice":  func(list []*Stmt, test, _ *Stmt) []*Stmt { return append(list, test) },
		"wrong operands": func(list []*Stmt, test, _ *Stmt) []*Stmt { test.Args = test.Args[:1]; return list },
		"not inside":     func(list []*Stmt, _, leave *Stmt) []*Stmt { return append(list, leave.Shallow()) },
		"was used by": func(list []*Stmt, test, _ *Stmt) []*Stmt {
			body := list[0].Body
			body[0], body[1] = body[1], test
			return list
		},
	} {
		if err := Check(damage(sample())); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
