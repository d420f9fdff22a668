// Package template expands the notation in which tests' random scripts are written.
// In a template, «a¦b» is a choice, which may hold others, and name# is a new name.
package template

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

var (
	choice = regexp.MustCompile(`«[^«»]*»`)
	unique = regexp.MustCompile(`\w+#`)
)

// Choose makes each choice at random.
func Choose(r *rand.Rand, text string) string {
	for choice.MatchString(text) {
		text = choice.ReplaceAllStringFunc(text, func(m string) string {
			options := strings.Split(m[len("«"):len(m)-len("»")], "¦")
			return options[r.IntN(len(options))]
		})
	}
	return text
}

// HasNames reports whether the text has new names.
func HasNames(text string) bool { return unique.MatchString(text) }

// Name ends each new name with the suffix.
func Name(text, suffix string) string {
	return unique.ReplaceAllStringFunc(text, func(m string) string { return m[:len(m)-1] + suffix })
}
