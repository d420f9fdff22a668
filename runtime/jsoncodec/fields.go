package jsoncodec

import (
	"math/bits"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/makeparallel/makeparallel/runtime/internal/word"
)

// An object is the plan for the members of a struct.
type object struct {
	fields []field
	first  *field // the guess at the first key

	// These are for decoding.
	buckets []*field // by the hash of a key
	shift   uint     // takes that hash to a bucket
	stored  uint64   // the bits of the fields that are used
	partial bool     // the struct has a field that is used, but is no member
	subtle  bool     // a plain key that no pattern matches may still be taken for a field
}

// A field is one member, from the struct itself or from one that it embeds.
type field struct {
	head    [2]pattern // of the key in its quotes
	length  int        // of that
	offset  uintptr
	node    *node
	unused  bool
	bit     uint64 // 0 past the first 64 fields
	next    *field // the guess at the key that follows
	tail    []pattern
	sibling *field // in the same bucket

	name, key           string // bare, and with its quotes and colon
	depth               int    // of embedding
	omitEmpty, omitZero bool
}

// A pattern matches eight bytes of a key, whatever the case of their letters if that is allowed.
type pattern struct{ fold, care, want uint64 }

func (p *pattern) differs(w uint64) uint64 { return (w|p.fold)&p.care ^ p.want }

// object returns nil if the struct is better left to the library.
func (b *planner) object(t reflect.Type) *object {
	o := new(object)
	all, ok := b.members(o, t, nil)
	for i, f := range all {
		// The shallowest field of a name hides the rest. The library has further rules for a tie.
		hidden := false
		for j, g := range all {
			if i != j && f.name == g.name {
				hidden, ok = hidden || g.depth < f.depth, ok && g.depth != f.depth
			}
		}
		if o.partial = o.partial || hidden && !f.unused; !hidden {
			o.fields = append(o.fields, f)
		}
	}
	// Version 2 rejects a struct that has fields, but none for JSON.
	if !ok || b.v2 && len(o.fields) == 0 {
		return nil
	}
	if !b.encodes {
		o.index(!b.v2)
	}
	return o
}

// members lists the fields of t and of the structs that it embeds, in the order in which they are written.
func (b *planner) members(o *object, t reflect.Type, outer []reflect.Type) (all []field, ok bool) {
	for sf := range t.Fields() {
		tag, tagged := sf.Tag.Lookup("json")
		name, options, _ := strings.Cut(tag, ",")
		unused := sf.Name == "_" || slices.Contains(strings.Fields(b.unused), sf.Name)
		switch {
		case tag == "-" || !sf.IsExported() && !sf.Anonymous && !tagged:
			o.partial = o.partial || !unused
		case sf.Anonymous && tag == "":
			inner, ok := b.embed(o, sf, append(slices.Clip(outer), t))
			if !ok {
				return nil, false
			}
			all = append(all, inner...)
		case !sf.IsExported() || sf.Anonymous && name == "" || name == "-" || strings.ContainsFunc(name, oddInName) || strings.HasSuffix(tag, ","):
			return nil, false
		default:
			if name == "" {
				name = sf.Name
			}
			f := field{name: name, key: `"` + name + `":`, offset: sf.Offset, node: b.node(sf.Type), depth: len(outer), unused: unused}
			if !b.setOptions(&f, options) {
				return nil, false
			}
			all = append(all, f)
		}
	}
	return all, true
}

func oddInName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.$@#:/+ ", r)
}

// embed returns the members that an embedded field with no tag brings.
func (b *planner) embed(o *object, sf reflect.StructField, outer []reflect.Type) ([]field, bool) {
	t := sf.Type
	if t.Kind() == reflect.Pointer && sf.IsExported() {
		t = t.Elem()
	}
	if b.kindOf(t) != structure || slices.Contains(outer, t) {
		return nil, false
	}
	inner, ok := b.members(o, t, outer)
	for i := range inner {
		f := &inner[i]
		if t != sf.Type { // Even an unused field makes the library allocate the struct.
			f.node, f.offset, f.unused = &node{kind: embedded, typ: t, elem: f.node, offset: f.offset}, 0, false
		}
		f.offset += sf.Offset
	}
	return inner, ok
}

func (b *planner) setOptions(f *field, options string) bool {
	t, stringifies := f.node.typ, false
	for option := range strings.SplitSeq(options, ",") {
		flag := map[string]*bool{"omitempty": &f.omitEmpty, "omitzero": &f.omitZero, "string": &stringifies}[option]
		if options != "" && (flag == nil || *flag) {
			return false
		} else if flag != nil {
			*flag = true
		}
	}
	if k := f.node.kind; stringifies && k != signed && k != unsigned && k != float {
		return false
	} else if stringifies {
		f.node = &node{kind: quoted, typ: t, size: t.Size(), elem: f.node}
	}
	zeroer := reflect.TypeFor[interface{ IsZero() bool }]()
	return !b.encodes || !f.omitZero || f.node.kind == instant || !t.Implements(zeroer) && !reflect.PointerTo(t).Implements(zeroer)
}

// index makes the patterns and the buckets. With folds, a key's letters may be of either case.
func (o *object) index(folds bool) {
	size := 1 << bits.Len(uint(4*len(o.fields)))
	o.buckets, o.shift = make([]*field, size), uint(64-bits.TrailingZeros(uint(size)))
	o.first = &field{head: [2]pattern{{want: 1}}} // It matches nothing.
	for i := range o.fields {
		f := &o.fields[i]
		rivalled := slices.ContainsFunc(o.fields, func(g field) bool { return g.name != f.name && strings.EqualFold(g.name, f.name) })
		o.subtle = o.subtle || rivalled || utf8.RuneCountInString(f.name) < len(f.name)
		key := f.key[:len(f.key)-1]
		patterns := make([]pattern, max(len(f.head), (len(key)+7)/8))
		for j, c := range []byte(key) {
			p, shift, fold := &patterns[j/8], j%8*8, byte(0)
			if folds && !rivalled && (c|0x20)-'a' < 26 {
				fold = 0x20
			}
			p.fold, p.care, p.want = p.fold|uint64(fold)<<shift, p.care|0xff<<shift, p.want|uint64(c|fold)<<shift
		}
		f.length, f.tail = len(key), patterns[copy(f.head[:], patterns):]
		f.bit, f.next = 1<<i, &o.fields[(i+1)%len(o.fields)]
		if !f.unused {
			o.stored |= f.bit
		}
		bucket := &o.buckets[hashKey(word.Copy(f.name), len(f.name))>>o.shift]
		f.sibling, *bucket, o.first = *bucket, f, &o.fields[0]
	}
}

// hashKey takes the first eight bytes from the start of a name, and its length. It ignores the case of letters.
func hashKey(w uint64, length int) uint64 {
	return ((w|0x20*word.Ones)&(1<<(8*uint(length))-1) + uint64(length)) * spread
}

// reach returns the node and the place of an embedded field, or a nil place if a pointer on the way is nil.
func reach(n *node, p unsafe.Pointer) (*node, unsafe.Pointer) {
	for ; n.kind == embedded && p != nil; n = n.elem {
		if p = *(*unsafe.Pointer)(p); p != nil {
			p = unsafe.Add(p, n.offset)
		}
	}
	return n, p
}
