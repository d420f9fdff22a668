package ranks

import "github.com/makeparallel/makeparallel/runtime/internal/wire"

// Errand has a guest's Do run on another rank, and returns its reply, which the caller may recycle. Any rank may ask,
// with no session. It starts at once, whatever that rank's workers are doing, and like a call it may be refused.
func (w *World) Errand(rank int, guest string, request func(*wire.Writer)) ([]byte, error) {
	var out wire.Writer
	out.Bytes([]byte(guest))
	if err := wire.Try(func() { request(&out) }); err != nil {
		return nil, err
	}
	return w.call(Message{Rank: rank, Kind: errand, Body: out.Data}).Wait()
}

func (w *World) perform(m Message) {
	in, out := &wire.Reader{Data: m.Body}, &wire.Writer{Results: true}
	w.respond(m, out, func() bool {
		w.Guest(string(in.Bytes())).Do(in, out)
		return true
	})
}
