package ranks

import (
	"fmt"
	"os"
	"time"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/pool"
	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// A Ref names something that a rank keeps beyond a session.
type Ref struct{ Rank, ID int }

// A Kept thing answers questions from any rank. It may be the only copy of the
// script's data, so unlike a call it may not refuse.
type Kept interface {
	Answer(question *wire.Reader, answer *wire.Writer)
	// Release is the last call.
	Release()
}

// Keep keeps k on this rank until it is dropped.
func (w *World) Keep(k Kept) Ref {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.serial++
	w.kept[w.serial] = k
	return Ref{w.Rank, w.serial}
}

// NewID, on rank 0, returns an ID that is free on every rank.
func (w *World) NewID() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.serial++
	return postOffice - w.serial
}

// KeepAs keeps the result of make under an ID from NewID, unless that is in use.
// On the other ranks it must be called by a guest's Open.
func (w *World) KeepAs(id int, make func() Kept) {
	if w.Local(Ref{w.Rank, id}) == nil {
		k := make()
		w.mu.Lock()
		defer w.mu.Unlock()
		w.kept[id] = k
	}
}

// Local returns what ref names, or nil unless that is on this rank.
func (w *World) Local(ref Ref) Kept {
	w.mu.Lock()
	defer w.mu.Unlock()
	if ref.Rank != w.Rank {
		return nil
	}
	return w.kept[ref.ID]
}

// Drop releases what ref names, if that has not been done. Its rank may be Everyone.
func (w *World) Drop(ref Ref) {
	if ref.Rank != w.Rank {
		w.send(Message{Rank: ref.Rank, Kind: dropping, Session: ref.ID})
	}
	if ref.Rank == w.Rank || ref.Rank == Everyone {
		w.release(ref.ID)
	}
}

func (w *World) release(id int) {
	w.mu.Lock()
	k := w.kept[id]
	delete(w.kept, id)
	w.mu.Unlock()
	if k != nil {
		k.Release()
	}
}

// Ask returns the answer of what ref names, which the caller may recycle.
// Another worker takes the caller's place meanwhile.
func (w *World) Ask(ref Ref, question func(*wire.Writer)) []byte {
	var in, out wire.Writer
	question(&in)
	if k := w.Local(ref); k != nil {
		k.Answer(&wire.Reader{Data: in.Data}, &out)
		return out.Data
	}
	answer, err := w.await(w.call(Message{Rank: ref.Rank, Kind: asking, Session: ref.ID, Body: in.Data}))
	if err != nil && Serving {
		panic(err) // Rank 0 may have given up the chunk and dropped its rows. If not, it hears of this.
	} else if err != nil {
		fmt.Fprintf(os.Stderr, "makeparallel: rank %d has lost data: %v\n", ref.Rank, err)
		os.Exit(2)
	}
	return answer
}

func (w *World) await(c *Call) (body []byte, err error) {
	if !Serving {
		pool.Lend(func() { body, err = c.Wait() })
		return body, err
	}
	w.vacate()
	body, err = c.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.free-- // without waiting: those that hold the places may never end
	return body, err
}

// attend takes a message about something kept, which a session that is still opening may be about to make.
func (w *World) attend(m Message, opened chan struct{}) {
	if opened != nil && m.Session < postOffice {
		<-opened
	}
	if m.Kind == dropping {
		w.release(m.Session)
		return
	}
	var out wire.Writer
	w.respond(m, &out, func() bool {
		w.Local(Ref{w.Rank, m.Session}).Answer(&wire.Reader{Data: m.Body}, &out)
		return true
	})
}

// A Bale is bytes that a rank keeps within its memory budget.
type Bale interface {
	Kept
	// View calls use with the bytes.
	View(use func([]byte))
}

// NewBale takes over data. Package chunk, which can spill, sets it.
var NewBale func(data []byte) Bale

// Stow keeps rows in a bale on this rank. Row is as for [wire.PutStored], and zones as for a [wire.Writer].
func Stow[T any](rows []T, row *wire.Row, zones []*time.Location) Ref {
	w := wire.Writer{Data: make([]byte, 0, len(rows)*int(unsafe.Sizeof(rows[0]))+64), Zones: zones}
	wire.PutStored(&w, row, rows)
	return Self.Keep(NewBale(w.Data))
}

// View calls use with the bytes of a bale on any rank.
func (w *World) View(ref Ref, use func([]byte)) {
	if b, ok := w.Local(ref).(Bale); ok {
		b.View(use)
		return
	}
	answer := w.Ask(ref, func(*wire.Writer) {})
	use((&wire.Reader{Data: answer}).Bytes())
	wire.Recycle(answer)
}
