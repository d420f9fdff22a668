package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/makeparallel/makeparallel/internal/driver"
)

// jobFlags are the flags that make one job of a script, which every verb takes from its go:generate line.
var jobFlags = []struct {
	name  string
	copy  func(to *driver.Request, from driver.Request)
	spell func(driver.Request) string // as it would be typed; empty if it is not set
}{
	{"data", func(to *driver.Request, r driver.Request) { to.Data = r.Data }, func(r driver.Request) string { return spell("data", r.Data) }},
	{"platform", func(to *driver.Request, r driver.Request) { to.Platform = r.Platform }, func(r driver.Request) string { return spell("platform", r.Platform) }},
	{"profile", func(to *driver.Request, r driver.Request) { to.Profile = r.Profile }, func(r driver.Request) string { return spell("profile", r.Profile) }},
	{"pure", func(to *driver.Request, r driver.Request) { to.Pure = r.Pure }, func(r driver.Request) string { return spell("pure", strings.Join(r.Pure, ",")) }},
	{"reassociate", func(to *driver.Request, r driver.Request) { to.Reassociate = r.Reassociate }, func(r driver.Request) string {
		if r.Reassociate {
			return "-reassociate"
		}
		return ""
	}},
}

func spell(flag, value string) string {
	if value == "" {
		return ""
	} else if strings.ContainsFunc(value, unicode.IsSpace) {
		value = strconv.Quote(value)
	}
	return "-" + flag + " " + value
}

// recall returns the request of a verb that makes one program: the typed flags, and each other one on which the
// script's go:generate lines agree. The notes tell the user what was taken, and what was not.
func (c *commandLine) recall() (request driver.Request, notes []string, err error) {
	request = c.request
	request.Script = c.operands
	tasks, err := c.scriptTasks()
	if err != nil { // The line may be another script's, and is for generation to fail on.
		return request, []string{"only the typed flags are used: " + err.Error()}, nil
	}
	tasks = withoutReferences(tasks)
	var taken []string
	for _, f := range jobFlags {
		var values []string
		for _, t := range tasks {
			values = append(values, f.spell(t.request))
		}
		slices.Sort(values)
		switch values = slices.Compact(values); {
		case len(values) == 1 && values[0] != f.spell(request):
			f.copy(&request, tasks[0].request)
			taken = append(taken, values[0])
		case len(values) > 1 && f.name == "data" && values[0] != "": // Without one, the job would run on no rows.
			return request, nil, fmt.Errorf("%s: its go:generate lines differ in -data (%s); type the one to use", c.operands[0], strings.Join(values, ", "))
		case len(values) > 1:
			notes = append(notes, "the go:generate lines differ in -"+f.name+", so that is not used")
		}
	}
	if from := "from the go:generate line"; taken != nil {
		if len(tasks) > 1 {
			from += "s"
		}
		notes = append(notes, from+": "+strings.Join(taken, " "))
	}
	return request, notes, nil
}
