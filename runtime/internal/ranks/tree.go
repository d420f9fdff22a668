package ranks

import (
	"github.com/makeparallel/makeparallel/runtime/internal/settings"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// This file sends a question for all ranks down a tree, and brings their answers up it. A rank is given a range of ranks that begins
// with itself, and divides the rest among its children, so answers stay in order of rank.

// A Merger is kept on every rank, and can make one answer of several. Any order and grouping of them must give the same result.
type Merger interface {
	Kept
	Merge(answers [][]byte, into *wire.Writer)
}

// fanOut is how many children a rank has. Each level adds the delay of two messages.
func fanOut() int {
	if settings.Forced.Load() {
		return 2
	}
	return 8
}

// IsDeep reports whether any rank's answers reach rank 0 through another.
func (w *World) IsDeep() bool { return len(w.Ranks)-1 > fanOut() }

// A branch is a question for what has an ID on some ranks: the one that is asked, and those after it.
type branch struct {
	id, end, fanOut int
	session         int // the latest that rank 0 has opened, which the question may overtake
	question        []byte
}

// AskOthers, on rank 0, asks what has the ID on every other rank, and passes on the answers in order of rank.
func (w *World) AskOthers(id int, question func(*wire.Writer), answered func(rank int, answer []byte)) {
	w.askFrom(1, id, question, answered)
}

// AskAll is AskOthers with rank 0 too.
func (w *World) AskAll(id int, question func(*wire.Writer), answered func(rank int, answer []byte)) {
	w.askFrom(0, id, question, answered)
}

func (w *World) askFrom(first, id int, question func(*wire.Writer), answered func(rank int, answer []byte)) {
	for i, answer := range w.descend(w.trunk(id, question), first == 0) {
		if answered != nil {
			answered(first+i, answer)
		}
	}
}

// Reduce is AskOthers for a [Merger]. It returns an answer for each child of rank 0.
func (w *World) Reduce(id int, question func(*wire.Writer)) [][]byte {
	return w.descend(w.trunk(id, question), false)
}

func (w *World) trunk(id int, question func(*wire.Writer)) branch {
	var q wire.Writer
	question(&q)
	return branch{id, len(w.Ranks), fanOut(), int(w.latest.Load()), q.Data}
}

// descend returns the answers of a branch's children, after this rank's if that is wanted.
func (w *World) descend(b branch, own bool) (answers [][]byte) {
	below := b.end - w.Rank - 1
	each := (below + b.fanOut - 1) / b.fanOut
	w.AskEach(postOffice, func(rank int, q *wire.Writer) bool {
		part := b
		if rank == w.Rank && own {
			part.end = rank + 1
		} else if w.Rank < rank && rank < b.end && (rank-w.Rank-1)%each == 0 {
			part.end = min(rank+each, b.end)
		} else {
			return false
		}
		q.Int(passDown)
		wire.Put(q, &part)
		return true
	}, func(_ int, answer []byte) {
		for r := (wire.Reader{Data: answer}); len(r.Data) > 0; {
			answers = append(answers, r.Section())
		}
	})
	return answers
}

// climb writes a section for each answer of a branch, or one for them all if they merge.
func (w *World) climb(b branch, out *wire.Writer) {
	w.awaitSession(b.session)
	own := w.Local(Ref{w.Rank, b.id})
	if b.end == w.Rank+1 {
		out.Section(func() { own.Answer(&wire.Reader{Data: b.question}, out) })
		return
	}
	answers := w.descend(b, true)
	if m, ok := own.(Merger); ok {
		out.Section(func() { m.Merge(answers, out) })
		return
	}
	for _, answer := range answers {
		out.Section(func() { out.Data = append(out.Data, answer...) })
	}
}

// awaitSession returns once this rank has opened a session, and so keeps all that its guest makes.
func (w *World) awaitSession(id int) {
	w.mu.Lock()
	for w.latest.Load() < int64(id) {
		w.arrival.Wait()
	}
	opened := w.opened
	if w.mu.Unlock(); opened != nil {
		<-opened
	}
}
