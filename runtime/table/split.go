package table

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A sighting is a key's first row in some stretch of a file.
type sighting struct {
	key  string // as a message shows it
	line int
}

// A keyFinder lists the different keys of each part that one worker reads.
type keyFinder struct {
	known  map[string]*knownKey // kept from part to part, to save allocation
	ints   map[int64]*knownKey  // the same, for a key that is one integer
	part   int
	buffer []byte
}

type knownKey struct {
	key  string
	part int // in which it was last seen
}

func (k *keyFinder) begin() {
	const most = 1 << 16
	if k.part++; len(k.known) > most || k.known == nil {
		k.known, k.ints = map[string]*knownKey{}, map[int64]*knownKey{}
	}
}

// find appends the keys of a block that are new to this part.
func (k *keyFinder) find(found []sighting, b *Block) []sighting {
	if len(b.keys) == 0 {
		return found
	}
	spellers := make([]speller, len(b.keys))
	for i, field := range b.keys {
		spellers[i] = b.speller(field)
	}
	note := func(known *knownKey, row int) {
		if known.part != k.part {
			known.part = k.part
			found = append(found, sighting{known.key, b.batch.Lines[row]})
		}
	}
	if f := b.fields[b.keys[0]]; len(b.keys) > 1 || f.Kind != Int || f.Pointer {
		for row := range b.len {
			note(k.lookUp(b, spellers, row), row)
		}
		return found
	}
	values := b.Ints(b.keys[0])
	for row, x := range values {
		if row > 0 && x == values[row-1] {
			continue
		}
		known := k.ints[x]
		if known == nil {
			known = k.lookUp(b, spellers, row)
			k.ints[x] = known
		}
		note(known, row)
	}
	return found
}

func (k *keyFinder) lookUp(b *Block, spellers []speller, row int) *knownKey {
	key := k.buffer[:0]
	for i, spell := range spellers {
		if i > 0 {
			key = append(key, ", "...)
		}
		if field := b.keys[i]; b.Missing(field, row) && b.fields[field].Kind != String {
			key = append(key, "missing"...)
		} else {
			key = spell(key, row)
		}
	}
	k.buffer = key
	known := k.known[string(key)]
	if known == nil {
		known = &knownKey{key: string(key)}
		k.known[known.key] = known
	}
	return known
}

// A speller appends a row's value, so that equal values, however they were
// written, have one spelling, and no list of values has another's.
type speller func(dst []byte, row int) []byte

func (b *Block) speller(field int) speller {
	switch b.fields[field].Kind {
	case Int:
		values := b.Ints(field)
		return func(dst []byte, row int) []byte { return strconv.AppendInt(dst, values[row], 10) }
	case Uint:
		values := b.Uints(field)
		return func(dst []byte, row int) []byte { return strconv.AppendUint(dst, values[row], 10) }
	case Float:
		values := b.Floats(field)
		return func(dst []byte, row int) []byte { return strconv.AppendFloat(dst, unsigned(values[row]), 'g', -1, 64) }
	case Complex:
		values := b.Complexes(field)
		return func(dst []byte, row int) []byte {
			return fmt.Append(dst, complex(unsigned(real(values[row])), unsigned(imag(values[row]))))
		}
	case Bool:
		values := b.Bools(field)
		return func(dst []byte, row int) []byte { return strconv.AppendBool(dst, values[row]) }
	case Time:
		values := b.Times(field)
		return func(dst []byte, row int) []byte { return values[row].AppendFormat(dst, time.RFC3339Nano) }
	case Bytes:
		values := b.Bytes(field)
		return func(dst []byte, row int) []byte { return fmt.Appendf(dst, "%x", values[row]) }
	case Text:
		values := b.Texts(field)
		return func(dst []byte, row int) []byte { return appendQuoted(dst, string(values[row])) }
	}
	values := b.Strings(field)
	return func(dst []byte, row int) []byte { return appendQuoted(dst, values[row]) }
}

// unsigned turns -0 into 0, which equals it.
func unsigned(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x
}

func appendQuoted(dst []byte, s string) []byte {
	dst = append(dst, '"')
	dst = append(dst, strings.ReplaceAll(s, `"`, `""`)...)
	return append(dst, '"')
}

// A recorder hears, in input order, what is to be checked across files.
type recorder interface {
	opened(*input)
	record(file int, keys []sighting) error
}

// A ledger checks what no single file can show.
type ledger struct {
	*recipe
	owners map[string]int // the file that has each key
}

func newLedger(r *recipe) *ledger { return &ledger{recipe: r, owners: map[string]int{}} }

func (l *ledger) opened(*input) {}

func (l *ledger) record(file int, keys []sighting) error {
	for _, k := range keys {
		owner, ok := l.owners[k.key]
		if !ok {
			l.owners[k.key] = file
		} else if owner != file {
			var names []string
			for _, field := range l.keys {
				names = append(names, l.fields[field].wanted().Text)
			}
			return fmt.Errorf("%s:%d: %s %s is also in %s, but split_by promises that none is in two files; remove split_by from the description, or regroup the files",
				l.paths[file], k.line+1, strings.Join(names, ", "), k.key, l.paths[owner])
		}
	}
	return nil
}

// finish makes the checks that need every file to have been read.
func (l *ledger) finish() error { return l.checkMentions() }

// A diary keeps one file's records until its turn comes.
type diary struct {
	keys  []sighting
	known map[string]bool
	input *input
}

func (d *diary) opened(in *input) { d.input = in }

func (d *diary) record(_ int, keys []sighting) error {
	for _, k := range keys {
		if d.known == nil {
			d.known = map[string]bool{}
		}
		if !d.known[k.key] {
			d.known[k.key] = true
			d.keys = append(d.keys, k)
		}
	}
	return nil
}
