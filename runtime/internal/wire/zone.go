package wire

import (
	"slices"
	"sync"
	"time"
)

// This file codes the time zones of stored rows. In scratch space a zone is a pin. For another rank it is
// written out in full, since that rank may lack it, and data that is kept cannot be refused.

// firstLocal stays the zone of the machine if the script changes time.Local.
var firstLocal = time.Local

// A process has one copy of each zone that it has been sent, which it never drops.
var (
	zonesByCode sync.Map // from an encoding to a *time.Location
	codesByZone sync.Map // the reverse
)

func (w *Writer) storedZone(z *time.Location) {
	switch {
	case z == nil:
		w.Int(isNil)
	case z == time.UTC:
		w.Int(isUTC)
	case z == firstLocal:
		w.Int(isLocal)
	case w.Pins != nil:
		if n := len(*w.Pins); n == 0 || (*w.Pins)[n-1] != any(z) {
			*w.Pins = append(*w.Pins, z)
		}
		w.Int(len(*w.Pins))
	default:
		w.copyZone(z)
	}
}

// A zoneCopy is a zone that has been written, and the latest address that it had.
type zoneCopy struct {
	zone *time.Location
	code string
}

// copyZone writes the number of a zone, and the zone itself the first time.
func (w *Writer) copyZone(z *time.Location) {
	i := slices.IndexFunc(w.zoneCopies, func(c zoneCopy) bool { return c.zone == z })
	if i < 0 {
		code := zoneCode(z) // Parsing may give each time an equal zone of its own.
		if i = slices.IndexFunc(w.zoneCopies, func(c zoneCopy) bool { return c.code == code }); i < 0 {
			w.zoneCopies = append(w.zoneCopies, zoneCopy{z, code})
			w.Int(isNew)
			w.Bytes([]byte(code))
			return
		}
		w.zoneCopies[i].zone = z
	}
	w.Int(i + 1)
}

func zoneCode(z *time.Location) string {
	if code, ok := codesByZone.Load(z); ok {
		return code.(string)
	}
	var w Writer
	Put(&w, z)
	return string(w.Data)
}

func (r *Reader) storedZone() *time.Location {
	switch tag := r.Int(); {
	case tag == isNil:
		return nil
	case tag == isUTC:
		return time.UTC
	case tag == isLocal:
		return firstLocal
	case tag == isNew:
		r.zoneCopies = append(r.zoneCopies, zoneOf(string(r.Bytes())))
		return r.zoneCopies[len(r.zoneCopies)-1]
	case r.Pins != nil:
		return r.Pins[tag-1].(*time.Location)
	default:
		return r.zoneCopies[tag-1]
	}
}

func zoneOf(code string) *time.Location {
	z, ok := zonesByCode.Load(code)
	if !ok {
		made := new(time.Location)
		Get(&Reader{Data: []byte(code)}, made)
		codesByZone.Store(made, code)
		z, _ = zonesByCode.LoadOrStore(code, made)
	}
	return z.(*time.Location)
}

// isZoneCopy reports whether z came with a stored row, so that nothing tells it from an equal zone.
func isZoneCopy(z *time.Location) bool {
	_, ok := codesByZone.Load(z)
	return ok
}
