package explain

import (
	"encoding/json"
	"go/token"
	"io"

	"github.com/makeparallel/makeparallel/internal/plan"
)

// These types are the format that docs/explain.md promises. They are apart from package plan's so that
// those can change. A field may be added, but none removed or given a new meaning without a new version.
const jsonVersion = 1

type jsonPlan struct {
	Version   int            `json:"version"`
	Sources   []jsonSource   `json:"sources"`
	Variables []jsonVariable `json:"variables"`
	Loops     []jsonLoop     `json:"loops"`
	Notes     []jsonNote     `json:"notes"`

	Specialised []jsonSpecialised `json:"specialised,omitempty"`
}

type jsonPlace struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

type jsonSource struct {
	Name      string    `json:"name"`
	At        jsonPlace `json:"at"`
	Format    string    `json:"format,omitempty"`
	Converted []string  `json:"converted,omitempty"`
	Columns   int       `json:"columns,omitempty"`
	SplitBy   []string  `json:"split_by,omitempty"`
}

type jsonVariable struct {
	Name        string    `json:"name"`
	At          jsonPlace `json:"at"`
	Chunked     bool      `json:"chunked"`
	Partitioned bool      `json:"partitioned,omitempty"`
	Key         string    `json:"key,omitempty"`
	Shuffle     bool      `json:"shuffle"`
	Detail      string    `json:"detail,omitempty"`
}

type jsonLoop struct {
	At       jsonPlace      `json:"at"`
	End      jsonPlace      `json:"end"`
	Function string         `json:"function"`
	Mode     plan.Mode      `json:"mode"`
	Reason   string         `json:"reason,omitempty"`
	Cause    jsonPlace      `json:"cause,omitzero"`
	Also     []jsonObstacle `json:"also,omitempty"`
	Remedy   string         `json:"remedy,omitempty"`
	Source   string         `json:"source,omitempty"`
	Columns  []jsonColumn   `json:"columns,omitempty"`
	Pieces   []jsonPiece    `json:"pieces,omitempty"`
	Declines []jsonPlace    `json:"declines,omitempty"`
	Guards   []string       `json:"guards,omitempty"`
	Notes    []string       `json:"notes,omitempty"`
}

type jsonObstacle struct {
	Reason string    `json:"reason"`
	Cause  jsonPlace `json:"cause,omitzero"`
}

type jsonColumn struct {
	Index int    `json:"index"`
	Expr  string `json:"expr,omitempty"`
}

type jsonPiece struct {
	Mode   plan.Mode `json:"mode"`
	State  []string  `json:"state,omitempty"`
	Key    string    `json:"key,omitempty"`
	Reason string    `json:"reason,omitempty"`
	Cause  jsonPlace `json:"cause,omitzero"`
}

type jsonNote struct {
	At   jsonPlace `json:"at"`
	Text string    `json:"text"`
}

type jsonSpecialised struct {
	At       jsonPlace `json:"at"`
	Function string    `json:"function"`
	For      string    `json:"for"`
}

func place(pos token.Position) jsonPlace { return jsonPlace{pos.Filename, pos.Line, pos.Column} }

// each converts a list. The result is never nil, so that JSON has [] and not null.
func each[From, To any](list []From, convert func(From) To) []To {
	out := make([]To, len(list))
	for i, item := range list {
		out[i] = convert(item)
	}
	return out
}

// JSON writes the plan for programs to read.
func (e *Explanation) JSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(jsonPlan{
		Version: jsonVersion,
		Sources: each(e.plan.Sources, func(s plan.Source) jsonSource {
			return jsonSource{s.Name, place(s.Pos), s.Format, s.Converted, s.Columns, s.SplitBy}
		}),
		Variables: each(e.plan.Variables, func(v plan.Variable) jsonVariable {
			return jsonVariable{v.Name, place(v.Pos), v.Chunked, v.Partitioned, v.Key, v.Shuffle, v.Detail}
		}),
		Loops: each(e.plan.Loops, func(l *plan.Loop) jsonLoop {
			return jsonLoop{
				At: place(l.Pos), End: place(l.End), Function: l.Func, Mode: l.Mode,
				Reason: l.Reason, Cause: place(l.Cause), Remedy: l.Remedy,
				Also:   each(l.Also, func(o plan.Obstacle) jsonObstacle { return jsonObstacle{o.Reason, place(o.Cause)} }),
				Source: l.Source, Declines: each(l.Declines, place), Guards: l.Guards, Notes: l.Notes,
				Columns: each(l.Columns, func(c plan.Column) jsonColumn { return jsonColumn{c.Index, c.Expr} }),
				Pieces: each(l.Pieces, func(p plan.Piece) jsonPiece {
					return jsonPiece{p.Mode, p.State, p.Key, p.Reason, place(p.Cause)}
				}),
			}
		}),
		Notes: each(e.plan.Notes, func(n plan.Note) jsonNote { return jsonNote{place(n.Pos), n.Text} }),
		Specialised: each(e.plan.Specialised, func(s plan.Specialised) jsonSpecialised {
			return jsonSpecialised{place(s.Pos), s.Func, s.For}
		}),
	})
}
