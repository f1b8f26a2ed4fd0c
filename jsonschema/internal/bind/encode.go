package bind

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// An appender is an encoder that writes to the end of a slice.
type appender struct {
	*json.Encoder
	out []byte
}

// Write leaves out the newline that an encoder puts after a value.
func (a *appender) Write(p []byte) (int, error) {
	a.out = append(a.out, bytes.TrimSuffix(p, []byte("\n"))...)
	return len(p), nil
}

var appenders = sync.Pool{New: func() any {
	a := new(appender)
	a.Encoder = json.NewEncoder(a)
	a.SetEscapeHTML(false)
	return a
}}

// Append appends v as encoding/json writes it, but does not escape HTML.
func Append(dst []byte, v any) (out []byte, err error) {
	switch dynamic := v.(type) {
	case *any:
		out, err = appendDynamic(dst, *dynamic, 0)
	case *map[string]any:
		out, err = appendDynamic(dst, *dynamic, 0)
	default:
		out, err = appendReflected(dst, v)
	}
	if err != nil {
		return dst, unwritable(v, err)
	}
	return out, nil
}

func appendReflected(dst []byte, v any) ([]byte, error) {
	a := appenders.Get().(*appender)
	a.out = dst
	err := a.Encode(v)
	dst, a.out = a.out, nil
	appenders.Put(a)
	return dst, err
}

func unwritable(v any, err error) error {
	fault := &format.Fault{Class: format.ErrInvalid, Cause: err, Text: "the value cannot be written as JSON; see the cause with errors.As"}
	if unsupported, ok := errors.AsType[*json.UnsupportedTypeError](err); ok {
		fault.Class, fault.Text = format.ErrUnreadable, "JSON has no form for a Go "+unsupported.Type.String()+"; change the type, or tag the field `json:\"-\"`"
	} else if _, ok := errors.AsType[*json.UnsupportedValueError](err); ok {
		fault.Text = "JSON has no form for NaN, an infinity or a value that holds itself"
	} else if method, ok := errors.AsType[*json.MarshalerError](err); ok {
		fault.Text = "the marshaling method of " + method.Type.String() + " failed or gave malformed JSON; see the cause with errors.As"
	}
	if located, ok := errors.AsType[*jsonv2.SemanticError](marshalStrictly(v)); ok {
		fault.Path = printable(located.JSONPointer)
	}
	return fault
}

// Altered returns an ErrInvalid if doc, which [Append] made of v, has U+FFFD
// in place of bytes that are not UTF-8, as encoding/json does without a word.
func Altered(doc *tape.Doc, v any) error {
	if !doc.HasReplacement() {
		return nil
	}
	if located, ok := errors.AsType[*jsontext.SyntacticError](marshalStrictly(v)); ok {
		return format.Faultf(format.ErrInvalid, printable(located.JSONPointer), "a string is not valid UTF-8, so JSON would alter it; mend it, or use []byte")
	}
	return nil
}

// marshalStrictly gives the errors that say where they are.
func marshalStrictly(v any) error {
	_, err := jsonv2.Marshal(v, jsonv1.DefaultOptionsV1(), jsontext.AllowInvalidUTF8(false), jsonv1.ReportErrorsWithLegacySemantics(false))
	return err
}

func printable(pointer jsontext.Pointer) string {
	var path strings.Builder
	for name := range pointer.Tokens() {
		if path.Len() > 400 {
			return path.String() + "/..."
		}
		path.WriteString(tape.Step(name))
	}
	return path.String()
}
