package stage

import (
	"go/token"
	"slices"
	"strings"
	"unicode"
)

// Identifier makes a name from the last word of an expression.
func Identifier(text string) string {
	words := strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '_' })
	for _, word := range slices.Backward(words) {
		if token.IsIdentifier(word) && word != "_" {
			return word
		}
	}
	return "value"
}
