package explain

import (
	"bytes"
	_ "embed"
	"fmt"
	"go/parser"
	"go/token"
	"html/template"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/makeparallel/makeparallel/internal/build/output"
)

//go:embed page.html
var pageText string

// IsPage reports whether Page wrote text.
func IsPage(text []byte) bool {
	return bytes.Contains(text, []byte(`<meta name="generator" content="makeparallel">`))
}

// A generatedLine knows which line of the script it stands for, as file:line, if it stands for one.
type generatedLine struct {
	Number       int
	Text, Origin string
	New          bool // the script has no such text there
	Comment      bool
}

type pane[L any] struct {
	Name  string
	Lines []L
}

// Page writes one self-contained HTML page: the stages, the script beside the generated
// files, and a timeline if profile is not nil. Line directives must name no folder.
func (e *Explanation) Page(w io.Writer, title string, generated output.Files, profile *Profile) error {
	page, err := template.New("").Parse(pageText)
	if err != nil {
		return err
	}
	data := struct {
		Title, Summary string
		Times          string
		Notes          []*note
		Script         []pane[sourceLine]
		Generated      []pane[generatedLine]
		Profile        *Profile
		Lanes          []lane
	}{Title: title, Summary: e.summary(), Notes: e.notes, Profile: profile}
	if profile != nil {
		data.Lanes, data.Times = profile.lanes(), e.Times(profile, 0, 0)
	}
	written := map[string]string{}
	for _, file := range e.files {
		lines := e.annotated(file)
		data.Script = append(data.Script, pane[sourceLine]{file.title, lines})
		for _, line := range lines {
			written[line.At] = squeeze(line.Text)
		}
	}
	names := slices.Sorted(maps.Keys(generated))
	// The script's own files come first, to stand beside their originals.
	for _, own := range []bool{true, false} {
		for _, name := range names {
			if _, ok := written[name+":1"]; ok == own && strings.HasSuffix(name, ".go") {
				data.Generated = append(data.Generated, pane[generatedLine]{name, traced(path.Base(name), generated[name], written)})
			}
		}
	}
	return page.Execute(w, data)
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// traced follows a generated file's line directives back to the script, whose lines written gives by file:line.
func traced(name string, text []byte, written map[string]string) []generatedLine {
	fset := token.NewFileSet()
	syntax, _ := parser.ParseFile(fset, name, text, parser.SkipObjectResolution) // even a broken file has lines
	file := fset.File(syntax.FileStart)
	anywhere := map[string]bool{}
	for place, line := range written {
		anywhere[line] = anywhere[line] || strings.HasPrefix(place, name+":")
	}
	var lines []generatedLine
	for text := range strings.Lines(string(text)) {
		line := generatedLine{Number: len(lines) + 1, Text: strings.TrimRight(text, "\n")}
		at, bare := file.Position(file.LineStart(line.Number)), squeeze(text)
		place := fmt.Sprint(at.Filename, ":", at.Line)
		original, inScript := written[place]
		// Generated lines count on from the last directive, so only two kinds of line truly have a place.
		if inScript && (original == bare || len(lines) > 0 && strings.HasPrefix(lines[len(lines)-1].Text, "//line ")) {
			line.Origin = place
		}
		line.Comment = strings.HasPrefix(bare, "//")
		line.New = bare != "" && original != bare && (!anywhere[bare] || len(bare) < 2 && len(lines) > 0 && lines[len(lines)-1].New)
		lines = append(lines, line)
	}
	return lines
}
