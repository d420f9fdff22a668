package chunk

import (
	"hash/maphash"
	"math/bits"
	"reflect"
	"unsafe"
)

// A hasher hashes keys, with a short cut for those that are one 64-bit integer.
type hasher[K comparable] struct {
	seed    maphash.Seed
	salt    uint64
	integer bool
	fields  []field // of the key, if all ranks must agree on its hash; otherwise nil
}

func newHasher[K comparable]() hasher[K] {
	h := hasher[K]{seed: maphash.MakeSeed()}
	h.salt = maphash.String(h.seed, "salt")
	switch t := reflect.TypeFor[K](); t.Kind() {
	case reflect.Int, reflect.Int64, reflect.Uint, reflect.Uint64:
		h.integer = t.Size() == 8
	}
	return h
}

func (h *hasher[K]) hash(key K) uint32 {
	if unsafe.Sizeof(key) == 8 && h.integer {
		return mix(*(*uint64)(unsafe.Pointer(&key)) ^ h.salt)
	}
	if h.fields != nil {
		return hashFields(h.fields, key)
	}
	return uint32(maphash.Comparable(h.seed, key))
}

func mix(n uint64) uint32 {
	hi, lo := bits.Mul64(n, 0x9e3779b97f4a7c15)
	return uint32((hi ^ lo) * 0xd6e8feb86659fd93 >> 32)
}
