package ir

// A RowOp is what a Row statement does. In the comments, D is Dst and A is Args.
type RowOp int

// Operations that stand for the source of a loop's rows, in an iteration.
const (
	_            RowOp = iota
	RowOpen            // names the source: A is the reader and any delimiter, or the limit of the index
	RowText            // D0 = a view of the row
	RowBytes           // D0 = a view of the row, as bytes
	RowRecord          // D0 = the row's fields
	RowDecode          // D0 = the error from decoding the row, which is JSON, into A0
	RowFill            // D0 = the error from having the reader's own library decode the row into A0
	RowUnmarshal       // D0 = the error from decoding the JSON in A0, which is bytes or a string, into A1
	RowOrdinal         // D0 = the row's index; A0, if present, is a slice that has an element there
	RowValue           // D0 = the row itself
	RowFormat          // D0 = the bytes that the function Callee prints for A

	// Operations that only a stage has.

	RowField  // D0 = a view of field A0 of the record
	RowCount  // D0 = the number of fields in the record, or of cells in A0
	RowSplit  // cut A1 into the cells A0: at A2, locating at least the cells A3...; or at spaces if there is no A2
	RowCell   // D0 = cell A1 of A0
	RowView   // D0 = the bytes A0 as a string, with no copy
	RowAdd    // D0 = a new entry of the piece Number; A0 is its key or ticket, if it has one, and Keys[0] its case
	RowTicket // D0 = the next ticket of the piece Number, which is a tail
	RowJoin   // D0 = a view, in the batch, of the record's fields or the cells A3, from A1 up to A2, with A0 between them
	RowFields // D0 = views of the record's fields and then the strings A, in a slice that the next such operation reuses
	RowConcat // D0 = a view, in the batch, of the sum of the strings A
	RowPush   // D0 = a new last element, from the arena Number, of the slice that A0 points to
	RowFold   // combine A with the partial of the reduction Number, by Tok if that is arithmetic
	RowKeep   // in a sweep, offer the entry with the fields A to the piece Number, which is a sieve
	RowPoll   // let the runtime abandon the row
	RowAfford // decline the row unless it can afford A0 elements of A1 bytes
	RowHold   // count A0 elements of A1 bytes against the look-ahead
	RowReject // decline the row

	RowPosition // D0 = the row's place in its chunk
	RowNumber   // D0 = what the stage's counter holds before the row at A0 + Number

	RowVerbatim // text that code generation has already written
)

var rowNames = [...]string{
	RowOpen: "open", RowText: "text", RowBytes: "bytes", RowRecord: "record", RowDecode: "decode", RowFill: "fill", RowUnmarshal: "unmarshal", RowOrdinal: "ordinal",
	RowValue: "value", RowFormat: "format", RowField: "field", RowCount: "count", RowSplit: "split", RowCell: "cell",
	RowView: "view", RowAdd: "add", RowTicket: "ticket", RowPush: "push", RowFold: "fold", RowPoll: "poll", RowAfford: "afford", RowHold: "hold",
	RowKeep: "keep", RowJoin: "join", RowConcat: "concat", RowFields: "fields",
	RowPosition: "position", RowNumber: "number", RowReject: "reject", RowVerbatim: "verbatim",
}

// A DecodeMode says what is known of the target of a RowDecode or RowUnmarshal, and what is asked of it.
type DecodeMode uint8

const (
	DecodeNew     DecodeMode = 1 << iota // the operand is a pointer, not boxed, to a variable that refers to no other memory
	DecodeViews                          // the strings in that variable itself become views of the text
	DecodeWhole                          // it is an error if a field that the program reads is not set
	DecodeMethods                        // the target's own methods for decoding have no effects
)

func (op RowOp) String() string { return rowNames[op] }

// IsRow reports whether s is one of the given operations on the row.
func (s *Stmt) IsRow(ops ...RowOp) bool {
	for _, op := range ops {
		if s.Op == Row && s.RowOp == op {
			return true
		}
	}
	return false
}

// DeriveRow is Derive for an operation on the row.
func (s *Stmt) DeriveRow(op RowOp, dst *Var, args ...Value) *Stmt {
	d := s.Derive(Row, dst, args...)
	d.RowOp = op
	return d
}
