package ranks

import (
	"bytes"
	"reflect"
	"sync"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/wire"
)

// script is the part of a world that only rank 0 uses.
type script struct {
	sessions map[int]*Session // guarded by World.mu

	opening  sync.Mutex
	current  *Session            // the exclusive one
	sent     map[valueKey][]byte // the encodings of what every rank still holds
	sentSize int
}

// A valueKey names a fixed value across sessions.
type valueKey struct {
	guest string
	index int
}

// An Offer describes a session.
type Offer struct {
	Guest  string
	Setup  func(*wire.Writer)
	Values []any // pointers to the fixed values, as in the guest's Values
	Limit  int   // on their encoded size, or 0 for the most that memory allows

	// Exclusive ends the previous exclusive session, so such a one needs no Close.
	// Fixed values imply it, because on a rank they may be package-level variables.
	Exclusive bool
}

// A Session is a guest at work on every rank.
type Session struct {
	Size int // of the encoded values
	Sent int // bytes that opening it sent to each rank

	// Originals are for the reader of replies: what each value refers to, and then the values themselves.
	Originals [][]unsafe.Pointer

	world   *World
	id      int
	lenders []wire.Lender

	mu        sync.Mutex
	changed   sync.Cond
	paused    bool
	closed    bool
	answering int
}

// valueShare is the part of the smallest budget that fixed values may take.
const valueShare = 4

// Open sends an offer to every rank. A fixed value that is as it was in the guest's
// previous session is not sent again. Nothing may change the values meanwhile.
func (w *World) Open(o Offer) (*Session, error) {
	w.opening.Lock()
	defer w.opening.Unlock()
	room := 1 << 60
	for _, r := range w.Ranks {
		room = min(room, int(r.Memory/valueShare))
	}
	if o.Limit <= 0 || o.Limit > room {
		o.Limit = room
	}
	s := &Session{world: w}
	s.changed.L = &s.mu
	encoded, size := make([][]byte, len(o.Values)), 0
	s.Originals = make([][]unsafe.Pointer, len(o.Values)+1)
	var out wire.Writer
	err := wire.Try(func() {
		for i, v := range o.Values {
			hint := len(w.sent[valueKey{o.Guest, i}])
			value := wire.Writer{Data: wire.Buffer(hint), Limit: max(o.Limit-size, 1), Lent: s.lenders, Originals: &s.Originals[i], Handles: true}
			s.Originals[len(o.Values)] = append(s.Originals[len(o.Values)], reflect.ValueOf(v).UnsafePointer())
			value.Value(v)
			encoded[i], s.lenders = value.Data, value.Lent
			size += len(value.Data)
		}
		out.Bytes([]byte(o.Guest))
		var setup wire.Writer
		o.Setup(&setup)
		out.Bytes(setup.Data)
	})
	if err != nil {
		return nil, err
	}
	w.attach(&out, o.Guest, encoded, size, room)

	w.mu.Lock()
	w.serial++
	s.id, w.sessions[w.serial] = w.serial, s
	w.mu.Unlock()
	if o.Exclusive || len(o.Values) > 0 {
		w.current.Close()
		w.current = s
	}
	s.Size, s.Sent = size, len(out.Data)
	w.send(Message{Rank: Everyone, Kind: opening, Session: s.id, Body: out.Data})
	w.latest.Store(int64(s.id))
	return s, nil
}

// attach writes the values that the ranks do not hold already.
func (w *World) attach(out *wire.Writer, guest string, encoded [][]byte, size, room int) {
	for i := range encoded {
		size -= len(w.sent[valueKey{guest, i}])
	}
	forget := len(encoded) > 0 && w.sentSize+size > room
	if wire.Put(out, &forget); forget {
		clear(w.sent)
		w.sentSize = 0
	}
	for i, data := range encoded {
		key := valueKey{guest, i}
		old, held := w.sent[key]
		held = held && bytes.Equal(old, data)
		if wire.Put(out, &held); !held {
			out.Bytes(data)
		}
		w.sent[key] = data
		w.sentSize += len(data) - len(old)
		wire.Recycle(old)
	}
}

// Call sends a request, which it takes over, to a rank.
func (s *Session) Call(rank int, body []byte) *Call {
	return s.world.call(Message{Rank: rank, Kind: request, Session: s.id, Body: body})
}

// Pause makes questions to lenders wait, so that the script may change what was
// lent. It returns once none is being answered.
func (s *Session) Pause() { s.set(&s.paused, true) }

// Resume undoes Pause.
func (s *Session) Resume() { s.set(&s.paused, false) }

func (s *Session) set(flag *bool, to bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*flag = to
	s.changed.Broadcast()
	for to && s.answering > 0 {
		s.changed.Wait()
	}
}

// Closed reports whether every further call would be cancelled.
func (s *Session) Closed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed
}

// Close cancels all calls. It may be called again, and on a nil session.
func (s *Session) Close() {
	if s == nil || s.Closed() {
		return
	}
	s.set(&s.closed, true)
	w := s.world
	w.mu.Lock()
	delete(w.sessions, s.id)
	w.mu.Unlock()
	w.send(Message{Rank: Everyone, Kind: closing, Session: s.id})
}

// answer has a lender of s, which is nil if it has been closed, answer a question.
func (w *World) answer(s *Session, m Message) {
	var out wire.Writer
	w.respond(m, &out, func() bool {
		if s == nil || !s.enter() {
			return false
		}
		defer s.leave()
		in := &wire.Reader{Data: m.Body}
		s.lenders[in.Int()](in, &out)
		return true
	})
}

func (s *Session) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.paused && !s.closed {
		s.changed.Wait()
	}
	if !s.closed {
		s.answering++
	}
	return !s.closed
}

func (s *Session) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answering--
	s.changed.Broadcast()
}
