package infer

import (
	"slices"
	"strconv"
)

// A verdict says what a table's first row is.
type verdict uint8

const (
	isData      verdict = iota
	mayBeHeader         // it gets a note
	isHeader
)

// A class is what most of a column's sampled values are.
type class uint8

const (
	noClass class = iota
	textClass
	boolClass
	timeClass
	numberClass
)

func classOf(text string) class {
	e := newEvidence(0)
	switch e.add(text); {
	case e.values == 0:
		return noClass
	case e.others == 0 && e.digits, e.code:
		return numberClass
	case e.times.any():
		return timeClass
	case e.boolean:
		return boolClass
	}
	return textClass
}

func classesOf(rows [][]string, width int) []class {
	const enough = 12 // rows; a very wide table has many cells in each
	classes := make([]class, width)
	for i := range classes {
		var votes [numberClass + 1]int
		for _, row := range rows[:min(len(rows), enough)] {
			if i < len(row) {
				votes[classOf(row[i])]++
			}
		}
		for c := textClass; c <= numberClass; c++ {
			if votes[c] > 0 && (classes[i] == noClass || votes[c] >= votes[classes[i]]) {
				classes[i] = c
			}
		}
	}
	return classes
}

// judgeHeader compares each cell of the first row with the column below it. A
// cell of another class speaks for a header, and a number above numbers for data,
// unless such numbers are labels.
func judgeHeader(rows [][]string) verdict {
	first := rows[0]
	unlike, alike, typed, recurring := 0, 0, 0, 0
	var labels []int
	for i, below := range classesOf(rows[1:], len(first)) {
		own := classOf(first[i])
		switch {
		case own == noClass:
		case below > textClass && own != below:
			unlike++
		case own > textClass && below != textClass:
			if alike++; own == numberClass {
				labels = append(labels, i)
			}
		case slices.ContainsFunc(rows[1:], func(row []string) bool { return i < len(row) && row[i] == first[i] }):
			recurring++
		}
		if own > textClass {
			typed++
		}
	}
	switch {
	case unlike > 0 && typed == 0:
		return isHeader
	case unlike > 0, alike > 0 && alike == len(labels) && areLabels(rows, labels):
		return mayBeHeader
	case alike > 0, recurring == len(first) && recurring > 1:
		return isData
	}
	return mayBeHeader
}

// areLabels reports whether the numbers in some cells of the first row are of the
// kind that names columns: years, the numbers that pandas gives them, or whole
// numbers in order above nothing but fractions, as wavelengths are.
func areLabels(rows [][]string, cells []int) bool {
	isYear := func(text string) bool {
		n, err := strconv.Atoi(text)
		return err == nil && 1500 <= n && n <= 2200
	}
	first := rows[0]
	years, counted, rising, falling := true, true, true, true
	yearsBelow, fractionsBelow, onlyFractions := false, false, len(rows) > 2
	var start, previous float64
	for k, i := range cells {
		x, err := strconv.ParseFloat(first[i], 64)
		if err != nil {
			return false
		} else if k == 0 {
			start = x
		}
		rising, falling = rising && (k == 0 || x > previous), falling && (k == 0 || x < previous)
		years, counted, previous = years && isYear(first[i]), counted && first[i] == strconv.Itoa(int(start)+k), x
		onlyFractions = onlyFractions && allDigits(first[i])
		for _, row := range rows[1:] {
			if i < len(row) && row[i] != "" {
				_, err := strconv.Atoi(row[i])
				onlyFractions = onlyFractions && err != nil
				yearsBelow, fractionsBelow = yearsBelow || isYear(row[i]), fractionsBelow || err != nil && classOf(row[i]) == numberClass
			}
		}
	}
	// An empty corner above a full column is how a table with row labels starts.
	corner := first[0] == "" && len(rows) > 1 && !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[0] == "" })
	switch {
	case !rising && !falling:
		return false
	case years && len(cells) > 1:
		return !yearsBelow || len(cells) > 2 && len(cells) < len(first) && !slices.ContainsFunc(rows[1:], func(row []string) bool {
			return !slices.ContainsFunc(cells, func(i int) bool { return i >= len(row) || !isYear(row[i]) })
		})
	case years:
		return !yearsBelow && fractionsBelow && len(first) > 1
	}
	// Two such numbers alone, as in 0,1, too often start a series.
	enough := len(cells) > 2 || len(cells) == 2 && len(first) > 2
	return corner || enough && (counted && start == 0 && fractionsBelow || onlyFractions)
}
