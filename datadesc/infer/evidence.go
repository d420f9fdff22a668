package infer

import (
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
)

// evidence is what some texts of a column allow it to be.
type evidence struct {
	values int    // that are not missing
	empty  bool   // some text is empty
	words  uint32 // which of missingWords occur

	numbers
	times   times
	boolean bool // every value is one

	illFormed bool // some value is not UTF-8
	hashed    bool // some value starts with # or //
	prose     bool // some value starts with one of these and a space
}

// A doubt is a set of things that a column is already known not to be, so that
// later blocks need not try them.
type doubt uint32

const (
	notNumber doubt = 1 << iota
	notTime
	notBool
)

func newEvidence(known doubt) evidence {
	e := evidence{numbers: numbers{spellings: anySpelling}, boolean: known&notBool == 0}
	if known&notNumber != 0 {
		e.others = manyOthers
	}
	if known&notTime == 0 {
		e.times = anyTime
	}
	return e
}

func (e *evidence) doubts() (known doubt) {
	if e.others >= manyOthers {
		known |= notNumber
	}
	if !e.times.any() {
		known |= notTime
	}
	if !e.boolean {
		known |= notBool
	}
	return known
}

var missingWords = []string{
	"NA", "N/A", "n/a", "na", "n.a.", "#N/A", "<NA>", "NULL", "null", "Null", "None", "none", "nil", "NaT", "missing", `\N`, "-", "--", "?", ".",
}

// startsWord has the first bytes of missingWords.
var startsWord = func() (starts [256]bool) {
	for _, word := range missingWords {
		starts[word[0]] = true
	}
	return starts
}()

// isText reports whether nothing more can make the values anything but text.
func (e *evidence) isText() bool { return e.others >= manyOthers && !e.boolean && !e.times.any() }

// add takes the text of a cell to which the file gives no type. It must not keep it.
func (e *evidence) add(text string) {
	if text == "" {
		e.empty = true
		return
	}
	if first, last := text[0], text[len(text)-1]; first <= ' ' || last <= ' ' || first|last >= utf8.RuneSelf {
		if text = strings.TrimSpace(text); text == "" {
			e.empty = true
			return
		}
	}
	if startsWord[text[0]] && len(text) <= len("missing") && text[len(text)-1]-'0' > 9 {
		if i := slices.Index(missingWords, text); i >= 0 {
			e.words |= 1 << i
			return
		}
	}
	e.values++
	if e.others < manyOthers && e.addNumber(text) {
		e.times, e.boolean = times{}, false
		return
	}
	if e.times.any() {
		e.times.add(text)
	}
	if e.boolean {
		e.boolean = len(text) <= len("false") && slices.ContainsFunc([]string{"true", "false", "yes", "no"}, func(word string) bool { return len(word) == len(text) && strings.EqualFold(word, text) })
	}
	if text[0] == '#' || strings.HasPrefix(text, "//") {
		e.hashed, e.prose = true, e.prose || strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "// ")
	}
}

func (e *evidence) merge(more *evidence) {
	e.values += more.values
	e.words |= more.words
	e.numbers.merge(&more.numbers)
	e.times.merge(&more.times)
	e.boolean = e.boolean && more.boolean
	e.empty, e.illFormed = e.empty || more.empty, e.illFormed || more.illFormed
	e.hashed, e.prose = e.hashed || more.hashed, e.prose || more.prose
}

// chosen returns the members of list whose bits are set.
func chosen(list []string, set uint32) []string {
	var members []string
	for ; set != 0; set &= set - 1 {
		members = append(members, list[bits.TrailingZeros32(set)])
	}
	return members
}
