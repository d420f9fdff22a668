package infer

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"
)

// A short number may be passed over only if it would add nothing.
func TestShortNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	covered := 0
	for range 200_000 {
		var word [8]byte
		for i := range word {
			word[i] = pick(random, []byte("0001239.-,/: e\xb1")...)
		}
		size := 1 + random.IntN(1+random.IntN(8))
		before := numbers{digits: true, spellings: pick(random, anySpelling, plain|commaGroups), signs: pick(random, 0, minus, point, minus|point)}
		if before.known().covers(binary.LittleEndian.Uint64(word[:]), size) {
			covered++
			if after := before; !after.addNumber(string(word[:size])) || after != before {
				t.Fatalf("%q was passed over: %+v, then %+v", word[:size], before, after)
			}
		}
	}
	if covered < 20_000 {
		t.Errorf("only %d were passed over", covered)
	}
}

// A number must be flagged just if printing its float64 gives another value, and
// as rounded unless its own digits are that float64's.
func TestLongNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	equal := func(a, b string) bool {
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b)
		return x.Cmp(y) == 0
	}
	for range 40_000 {
		x := pick(random, random.Float64(), random.Float64()*1e6, math.Ldexp(1, random.IntN(30)-5)+float64(random.IntN(5)-2)*1e-16)
		text := strconv.FormatFloat(x, 'f', pick(random, -1, -1, 10+random.IntN(10)), 64)
		if random.IntN(3) == 0 {
			text = text[:len(text)-1] + fmt.Sprint(1+random.IntN(9))
		}
		n := numbers{digits: true, spellings: plain | commaGroups, signs: point}
		n.addNumber(text)
		x, _ = strconv.ParseFloat(text, 64)
		var want signs
		if digits := len(significant(nil, text)); !equal(text, fmt.Sprint(x)) {
			if want = rounded; equal(text, strconv.FormatFloat(x, 'e', digits-1, 64)) {
				want = noise
			}
		}
		if got := n.signs & (rounded | noise); got != want {
			t.Fatalf("%s: got %b, want %b", text, got, want)
		}
	}
}

// What is taken for a date must be one to package time, and what that writes must be taken.
func TestDates(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		layout := pick(random, dateLayouts...) + pick(random, clockLayouts...)
		text := []byte(time.Unix(random.Int64N(2e9), 0).UTC().Format(layout))
		damaged := random.IntN(2) == 0
		if damaged {
			text[random.IntN(len(text))] = pick(random, []byte("0139 :a")...)
		}
		found, taken := anyTime, false
		found.add(string(text))
		for _, other := range found.layouts() {
			if taken = taken || other == layout; other == layout && !parses(layout, string(text)) {
				t.Errorf("%q is taken for %q", text, layout)
			}
		}
		if !damaged && !taken {
			t.Errorf("%q is not taken for %q", text, layout)
		}
	}
}
