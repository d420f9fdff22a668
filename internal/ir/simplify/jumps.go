package simplify

import (
	"slices"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// Jumps removes branches that are never taken, statements that are never reached, and blocks that nothing leaves.
func Jumps(list []*ir.Stmt) []*ir.Stmt {
	list = ir.Rewrite(list, func(s *ir.Stmt) []*ir.Stmt {
		if s.Op == ir.If {
			if b, known := ir.BoolOf(s.Args[0]); known && b {
				return s.Body
			} else if known {
				return s.Else
			}
		}
		return []*ir.Stmt{s}
	})
	g := ir.NewGraph(list)
	reached := map[*ir.Stmt]bool{}
	g.Search(g.Entry, func(s *ir.Stmt) bool { reached[s] = true; return true })
	list = ir.Delete(list, func(s *ir.Stmt) bool { return !reached[s] })
	return ir.Rewrite(list, func(s *ir.Stmt) []*ir.Stmt {
		if s.Op == ir.Block {
			if s.Body = dropLast(s.Body, s); !Leaves(s.Body, s) {
				return s.Body
			}
		}
		return []*ir.Stmt{s}
	})
}

// Leaves reports whether a statement in list breaks to target.
func Leaves(list []*ir.Stmt, target *ir.Stmt) bool {
	return ir.Any(list, func(s *ir.Stmt) bool { return s.Target == target })
}

// dropLast removes the breaks to block that stand at the end of list, which is at the end of block.
// A block that ends there too is merged with it.
func dropLast(list []*ir.Stmt, block *ir.Stmt) []*ir.Stmt {
	if len(list) == 0 {
		return list
	}
	rest, last := list[:len(list)-1], list[len(list)-1]
	switch {
	case last.Target == block:
		return dropLast(rest, block)
	case last.Op == ir.If:
		last.Body, last.Else = dropLast(last.Body, block), dropLast(last.Else, block)
	case last.Op == ir.Block:
		for s := range ir.All(last.Body) {
			if s.Target == last {
				s.Target = block
			}
		}
		return dropLast(slices.Concat(rest, last.Body), block)
	}
	return list
}

// Nest turns `if c { ...; break }; rest` into `if c { ... } else { rest }` wherever that rids list of a block,
// which Go has no statement for. The block that is all of a loop's body needs none, since continue leaves it.
func Nest(list []*ir.Stmt) []*ir.Stmt {
	bodies := map[*ir.Stmt]bool{}
	for s := range ir.All(list) {
		if s.IsLoop() && len(s.Body) > 0 {
			bodies[s.Body[len(s.Body)-1]] = true
		}
	}
	return ir.Rewrite(list, func(s *ir.Stmt) []*ir.Stmt {
		if s.Op == ir.Block && !bodies[s] && nests(s.Body, s) {
			return nest(s.Body, s)
		}
		return []*ir.Stmt{s}
	})
}

// Ends reports whether control never runs off the end of list.
func Ends(list []*ir.Stmt) bool {
	if len(list) == 0 {
		return false
	}
	last := list[len(list)-1]
	return last.Ends() || last.Op == ir.If && Ends(last.Body) && Ends(last.Else)
}

func nests(list []*ir.Stmt, block *ir.Stmt) bool {
	i := slices.IndexFunc(list, func(s *ir.Stmt) bool { return Leaves([]*ir.Stmt{s}, block) })
	if i < 0 || list[i].Op == ir.Break {
		return true
	}
	body, other, ok := divide(list[i], list[i+1:])
	return ok && nests(body, block) && nests(other, block)
}

func nest(list []*ir.Stmt, block *ir.Stmt) []*ir.Stmt {
	i := slices.IndexFunc(list, func(s *ir.Stmt) bool { return Leaves([]*ir.Stmt{s}, block) })
	if i < 0 {
		return list
	}
	if list[i].Op == ir.Break {
		return list[:i]
	}
	body, other, _ := divide(list[i], list[i+1:])
	list[i].Body, list[i].Else = nest(body, block), nest(other, block)
	return list[:i+1]
}

// divide returns the branches of s with rest put after the one that can reach it.
func divide(s *ir.Stmt, rest []*ir.Stmt) (body, other []*ir.Stmt, ok bool) {
	if s.Op == ir.If && Ends(s.Body) {
		return s.Body, slices.Concat(s.Else, rest), true
	}
	return slices.Concat(s.Body, rest), s.Else, s.Op == ir.If && (Ends(s.Else) || len(rest) == 0)
}
