package normalise

import (
	"go/types"
	"slices"

	"github.com/makeparallel/makeparallel/analysis/library"
	"github.com/makeparallel/makeparallel/analysis/pointsto"
	"github.com/makeparallel/makeparallel/expand/iteration"
	"github.com/makeparallel/makeparallel/internal/ir"
)

// A loop that cannot create, change or remove any file may have prepare read the files that it names:
//
//	data, err = os.ReadFile(name)        data = files.ReadAhead(name, growth); err = nil
//	f, err = os.Open(name)               f = files.Opened(name, files.ReadSmall(name, growth)); err = nil
//	info, err = os.Stat(name)            info = files.Stat(name); err = nil
//	f.Close()                            f.Close(), of the runtime's File
//
// An open file is then the row's own memory, and so are the readers on it. The runtime declines a row whose file is
// large, is not a regular one, is open for writing or cannot be read.

// What prepare is taken to make of each byte of a file, at most: if it only looks at the bytes, if it cuts them up,
// and if it unpacks them first.
const (
	leastGrowth    = 1
	parsedGrowth   = 8
	unpackedGrowth = 64
)

// opensDuring reports whether the call s opens a file that might be read ahead.
func (b *builder) opensDuring(s *ir.Stmt) bool {
	for site := range b.Points.Sites() {
		if site.Under(b.Points.Root) == s && b.opens(site) {
			return !b.keepsFiles && b.filesStayPut()
		}
	}
	return false
}

// filesStayPut reports whether nothing changes a file by name, or calls a function with one of some more roles, while the
// loop runs. It asks of the script's loop, since the iteration has lost the paths on which a read fails.
func (b *builder) filesStayPut(more ...library.Role) bool {
	return b.Beside == nil && !b.a.Unnoted && !slices.ContainsFunc(b.Loop.Sites(), func(loop pointsto.Site) bool { return b.Program.ChangesFiles(loop, more...) })
}

// opens reports whether site opens a file of the process's own file system, only to read it.
func (b *builder) opens(site pointsto.Site) bool {
	return library.OpensToRead(site.Stmt) || b.inFolder(site, library.OpenIn)
}

func (b *builder) inFolder(site pointsto.Site, role library.Role) bool {
	return len(site.Library()) == 1 && calls(site, role) && len(site.Stmt.Args) == 2 && b.Program.IsFolder(site.Frame, site.Stmt.Args[0])
}

func (b *builder) readFilesAhead() *iteration.Refusal {
	reads := func(s *ir.Stmt) bool {
		return library.RoleOf(s) == library.ReadFile || b.inFolder(b.Site(s), library.ReadFileIn)
	}
	calls := slices.DeleteFunc(slices.Clone(b.Graph.Stmts), func(s *ir.Stmt) bool {
		return s.Op != ir.Call || s.Mode != ir.Now || !reads(s) && (b.keepsFiles || !b.opens(b.Site(s)))
	})
	if len(calls) > 0 && b.filesStayPut() {
		b.Bind()
		before, continues := b.Graph, b.continuing()
		ahead := map[*ir.Stmt][]*ir.Stmt{}
		for _, s := range b.Graph.Stmts {
			if s.Op != ir.Call || s.Mode != ir.Now || b.inStateLoop(s) || slices.ContainsFunc(s.Args, func(v ir.Value) bool { return b.TimeOf(v) == iteration.State }) {
				continue
			} else if slices.Contains(calls, s) {
				ahead[s] = b.aheadOf(s, !reads(s))
			} else if name, describes := library.DescribesAhead(s); describes && b.mayDescribeAhead(s) {
				call := b.callOf(s, name, s.Args...)
				b.needed.keepsFiles, b.Source.ReadsFiles = true, true
				ahead[s] = []*ir.Stmt{call, s.Derive(ir.Copy, s.Dst[0], call.Dst[0]), s.Derive(ir.Copy, s.Dst[1], ir.Zero(s.Dst[1].Typ))}
			}
		}
		b.Body = ir.Replace(b.Body, ahead)
		b.Tidy()
		if !b.retypeOpened() {
			return iteration.Refuse(calls[0].Pos, "only a real file will do here")
		}
		b.Tidy()
		b.noteDeclined(before, continues) // The loop may go on after a file has failed.
		b.weighFiles()
	}
	if !b.openedIsOnlyRead() {
		return iteration.Refuse(b.Loop.Stmt.Pos, "it does more with a file than read and close it")
	}
	return nil
}

// mayDescribeAhead reports whether the description that s asks a library for stays true while the loop runs.
func (b *builder) mayDescribeAhead(s *ir.Stmt) bool {
	return !b.keepsFiles && len(b.Site(s).Callees()) == 0 && b.filesStayPut(library.MakeFolder)
}

// aheadOf returns the statements that take the place of a call that reads or opens a file.
func (b *builder) aheadOf(s *ir.Stmt, opens bool) (list []*ir.Stmt) {
	call := func(name library.Name, args ...ir.Value) *ir.Var {
		list = append(list, b.callOf(s, name, args...))
		return list[len(list)-1].Dst[0]
	}
	name, result, err := s.Args[0], s.Dst[0], s.Dst[1]
	if !ir.IsString(name.Type()) {
		name = call(library.PathIn, s.Args...)
	}
	read := library.ReadAhead
	if opens && slices.ContainsFunc(b.Graph.Stmts, func(t *ir.Stmt) bool { return library.RoleOf(t).Reads() || library.RoleOf(t) == library.ReadAll }) {
		read = library.ReadSmall
	}
	value, op := call(read, name, ir.Int(leastGrowth)), ir.Copy
	if opens {
		if value, b.needed.keepsFiles = call(library.OpenedFile, name, value), true; types.IsInterface(result.Typ) {
			op = ir.Convert
		}
	}
	b.Source.ReadsFiles = true
	return append(list, s.Derive(op, result, value), s.Derive(ir.Copy, err, ir.Zero(err.Typ)))
}

// retypeOpened gives the runtime's type to each register that holds a file which was opened ahead. It reports false if
// one may hold another file too, or is used for anything that the runtime's cannot do.
func (b *builder) retypeOpened() bool {
	var holders []*ir.Var
	for _, s := range b.Graph.Stmts {
		if library.RoleOf(s) == library.Opened {
			holders = append(holders, s.Dst[0])
		}
	}
	for i := 0; i < len(holders); i++ {
		v, file := holders[i], holders[0].Typ
		if b.Outer(v) {
			return false
		}
		v.Typ = file
		for _, s := range slices.Concat(b.Graph.Defs[v], b.Graph.Uses[v]) {
			ref, _ := s.Callee.(*ir.FuncRef)
			switch {
			case library.RoleOf(s) == library.Opened:
			case s.Op == ir.Copy || s.Op == ir.Binary && slices.ContainsFunc(s.Args, ir.IsZero):
				for _, operand := range s.Operands() {
					if ir.IsZero(*operand) {
						*operand = ir.Zero(file)
					}
				}
				for _, other := range append(s.Uses(), s.Dst...) {
					if s.Op == ir.Copy && !slices.Contains(holders, other) {
						holders = append(holders, other)
					}
				}
			case slices.Contains(s.Dst, v):
				return false
			case s.Op == ir.Convert && types.IsInterface(s.Dst[0].Typ) && types.AssignableTo(file, s.Dst[0].Typ):
			case s.Op == ir.Call && s.Mode == ir.Now && ref != nil && ref.Object.Signature().Recv() != nil && s.Args[0] == ir.Value(v):
				method, _, _ := types.LookupFieldOrMethod(file, true, nil, ref.Object.Name())
				if method == nil {
					return false
				}
				s.Callee, s.Node = b.Program.Ref(method.(*types.Func)), nil
			default:
				return false
			}
		}
	}
	return true
}

// memoryOf returns what the results of the turn's calls with a role point to.
func (b *builder) memoryOf(role library.Role) (memory []pointsto.Access) {
	for _, s := range b.Graph.Stmts {
		if library.RoleOf(s) == role {
			memory = append(memory, pointsto.Accesses(b.PointsTo(s.Dst[0]))...)
		}
	}
	return memory
}

// openedIsOnlyRead reports whether nothing can tell a file that was opened ahead by its type, now or after the turn.
func (b *builder) openedIsOnlyRead() bool {
	opened := b.memoryOf(library.Opened)
	if opened == nil {
		return true
	}
	for site := range b.Points.Sites() {
		s := site.Stmt
		shows := s.Op == ir.Assert || s.IsBuiltin("panic") ||
			slices.ContainsFunc(site.Library(), func(f *library.Func) bool { return !f.Standard || f.May(library.Formats) })
		if shows && slices.ContainsFunc(s.Uses(), func(v *ir.Var) bool {
			return b.Points.Overlaps(opened, b.reachFrom(site, v))
		}) {
			return false
		}
	}
	return !b.Points.Summary(b.Points.Root).Recovers && !slices.ContainsFunc(opened, func(a pointsto.Access) bool { return b.OutlivesTurn([]*pointsto.Loc{a.Loc}) })
}

// commitsOpened reports whether the commit reads a file that was opened ahead, which then gains next to nothing.
func (b *builder) commitsOpened() bool {
	opened := b.memoryOf(library.Opened)
	return slices.ContainsFunc(b.Graph.Stmts, func(s *ir.Stmt) bool {
		return b.Stmts[s] == iteration.State && b.Points.Overlaps(opened, b.Effects(s).Reads)
	})
}

// weighFiles tells the calls that read ahead how much prepare may make of what they read.
func (b *builder) weighFiles() {
	contents, growth := b.memoryOf(library.FileAhead), leastGrowth
	for site := range b.Points.Sites() {
		s := site.Stmt
		if library.RoleOf(s) == library.Opened || forwarded(site) || !b.Points.Overlaps(contents, b.Points.Own(site).Reads) {
			continue
		}
		makes := func(v *ir.Var) bool {
			return !ir.IsError(v.Typ) && (ir.IsString(v.Typ) || b.Points.HoldsReference(v.Typ))
		}
		if library.Unpacks(s) {
			growth = unpackedGrowth
		} else if s.Op != ir.Call || slices.ContainsFunc(s.Dst, makes) || slices.ContainsFunc(site.Library(), func(f *library.Func) bool { return f.Fills != 0 }) {
			growth = max(growth, parsedGrowth)
		}
	}
	for _, s := range b.Graph.Stmts {
		if library.RoleOf(s) == library.FileAhead {
			s.Args[1] = ir.Int(growth)
		}
	}
}
