package simplify

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/internal/ir"
)

// Rename gives each group of definitions that reach a common use a register of its own.
func Rename(list []*ir.Stmt, outer Outer) {
	g := ir.NewGraph(list)
	for v, defs := range g.Defs {
		if len(defs) < 2 || outer(v) {
			continue
		}
		var webs ir.Sets[*ir.Stmt]
		reaching := map[*ir.Stmt]*ir.Stmt{}
		for _, def := range defs {
			g.Search(def, func(s *ir.Stmt) bool {
				if slices.Contains(s.Uses(), v) {
					if reaching[s] == nil {
						reaching[s] = def
					}
					webs.Join(reaching[s], def)
					if s.Op == ir.Store && slices.Contains(s.Defs(), v) {
						webs.Join(s, def)
					}
				}
				return !slices.Contains(s.Dst, v)
			})
		}
		names := map[*ir.Stmt]*ir.Var{webs.Find(defs[0]): v}
		name := func(def *ir.Stmt) *ir.Var {
			if names[webs.Find(def)] == nil {
				w := *v
				names[webs.Find(def)] = &w
			}
			return names[webs.Find(def)]
		}
		for use, def := range reaching {
			use.Substitute(v, name(def))
		}
		for _, def := range defs {
			for i := range def.Dst {
				if def.Dst[i] == v {
					def.Dst[i] = name(def)
				}
			}
		}
	}
}

// propagate replaces the uses of copies by what they copy.
func propagate(g *ir.Graph, outer Outer) (changed bool) {
	touched := map[*ir.Var]bool{} // The graph no longer lists all their uses.
	for _, s := range g.Stmts {
		if s.Op != ir.Copy || outer(s.Dst[0]) || g.Def(s.Dst[0]) != s || touched[s.Dst[0]] ||
			!types.Identical(s.Dst[0].Typ, s.Args[0].Type()) {
			continue
		}
		v := s.Dst[0]
		from, isVar := s.Args[0].(*ir.Var)
		for _, use := range g.Uses[v] {
			if !canStand(g, s, use, outer) {
				continue
			}
			use.Substitute(v, s.Args[0])
			changed = true
			touched[from] = true
		}
		// A temporary takes the name that the loop gives it, or else the first that a helper does.
		if isVar && touched[from] && from.Object == nil && !outer(from) && v.Name != "" {
			if s.From == nil {
				from.Name, from.Object = v.Name, v.Object
			} else if from.Name == "" {
				from.Name = v.Name
			}
		}
	}
	return changed
}

// canStand reports whether the source of a copy can stand for its result in use.
func canStand(g *ir.Graph, copied, use *ir.Stmt, outer Outer) bool {
	if !slices.Contains(use.Uses(), copied.Dst[0]) {
		return false
	}
	switch from := copied.Args[0].(type) {
	case *ir.Const:
		// Other constants could make an expression that the compiler rejects, such as a division by zero.
		_, isBool := ir.BoolOf(from)
		return use.Op != ir.Closure && use.Place == nil && (isBool || from.Val == nil && types.IsInterface(from.Typ) && use.Method == nil && use.Op != ir.Assert)
	case *ir.FuncRef:
		return use.Op == ir.Call
	case *ir.Var:
		def := g.Def(from)
		if use.Op == ir.Closure { // A closure sees later changes to a variable, as in the next turn of a loop.
			return !outer(from) && def != nil && def.Op != ir.Range && g.LoopOf(def) == nil
		}
		return !slices.ContainsFunc(g.Defs[from], func(d *ir.Stmt) bool {
			return g.Reaches(d, use, copied) && g.Reaches(copied, d, nil)
		})
	}
	return false
}
