// Package charset takes the name of a text encoding, and gives the encoding to
// a format. Its tables are large, so only a source that names one links it.
package charset

import (
	"cmp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/makeparallel/makeparallel/runtime/table/internal/transcode"
)

// aliases are usual names that neither IANA nor the HTML standard lists.
var aliases = map[string]string{
	"latin-1": "latin1", "latin9": "iso-8859-15", "utf-8-sig": "utf-8", "mac-roman": "macintosh", "macroman": "macintosh",
	"cp874": "windows-874", "cp932": "shift_jis", "cp949": "euc-kr", "cp950": "big5", "utf16": "utf-16",
}

// lookUp asks IANA first, since to HTML latin1 and ascii mean windows-1252.
func lookUp(name string) encoding.Encoding {
	name = strings.ToLower(name)
	for _, spelling := range []string{name, strings.ReplaceAll(name, "_", "-")} {
		spelling = cmp.Or(aliases[spelling], spelling)
		if e, _ := ianaindex.IANA.Encoding(spelling); e != nil {
			return e
		}
		// HTML maps the encodings that it bans to one that decodes nothing.
		if e, _ := htmlindex.Get(spelling); e != nil && e != encoding.Replacement {
			return e
		}
	}
	return nil
}

// Known reports whether an encoding has this name, in any case.
func Known(name string) bool { return lookUp(name) != nil }

// Named returns an encoding that is [Known].
func Named(name string) transcode.Encoding {
	e := lookUp(name)
	if e == unicode.UTF8 {
		return nil
	}
	return transcode.From(e, name)
}
