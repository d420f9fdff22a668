//go:build goexperiment.jsonv2 && go1.27

package jsoncodec

import (
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
)

// These are all the names of v2 that the package uses. Go 1.26 has them as an experiment, but from 1.27 on go vet allows
// them only in a file that asks for that version. So each version has this file, with the same declarations.

type (
	v2Unmarshaler = jsonv2.UnmarshalerFrom
	v2Marshaler   = jsonv2.MarshalerTo
	v2Options     = jsonv2.Options
	v2Value       = jsontext.Value
	v2Tokens      = jsontext.Decoder
)

var (
	v2Unmarshal     = jsonv2.Unmarshal
	v2Defaults      = json.DefaultOptionsV1
	v2Option        = jsonv2.GetOption[bool]
	v2RejectUnknown = jsonv2.RejectUnknownMembers
	v2EscapeHTML    = jsontext.EscapeForHTML
)
