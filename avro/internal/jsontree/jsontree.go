// Package jsontree holds JSON as it was written: members in order, numbers as text.
package jsontree

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// The kinds of value. The zero Kind is a value that is absent.
const (
	Null   jsontext.Kind = 'n'
	False  jsontext.Kind = 'f'
	True   jsontext.Kind = 't'
	String jsontext.Kind = '"'
	Number jsontext.Kind = '0'
	Object jsontext.Kind = '{'
	Array  jsontext.Kind = '['
)

// A Value is a JSON value.
type Value struct {
	Kind  jsontext.Kind
	Key   string  // its name, if it is a member of an object
	Text  string  // a string's content, or a literal's or number's spelling
	Items []Value // an array's items or an object's members
}

var absent Value

// Get returns an object's last member of that name, or a Value of Kind 0.
func (v *Value) Get(key string) *Value {
	if v.Kind == Object {
		for i := len(v.Items) - 1; i >= 0; i-- {
			if v.Items[i].Key == key {
				return &v.Items[i]
			}
		}
	}
	return &absent
}

// Describe names the kind of v, for messages.
func (v *Value) Describe() string {
	return map[jsontext.Kind]string{
		0: "nothing", Null: "null", False: "a boolean", True: "a boolean",
		String: "a string", Number: "a number", Object: "an object", Array: "an array",
	}[v.Kind]
}

// Append appends v as compact JSON.
func (v *Value) Append(dst []byte) []byte {
	switch v.Kind {
	case String:
		return AppendString(dst, v.Text)
	case Object, Array:
		dst = append(dst, byte(v.Kind))
		for i := range v.Items {
			if i > 0 {
				dst = append(dst, ',')
			}
			if v.Kind == Object {
				dst = append(AppendString(dst, v.Items[i].Key), ':')
			}
			dst = v.Items[i].Append(dst)
		}
		return append(dst, byte(v.Kind)+2) // ']' and '}' stand two after their openers
	}
	return append(dst, v.Text...)
}

// AppendString appends text as a JSON string, with U+FFFD for what is not UTF-8.
func AppendString(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // its only error reports the replacement
	return dst
}

// A SyntaxError says where text is not JSON, and never quotes it.
type SyntaxError struct {
	Line, Column int
	Problem      string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("not valid JSON at line %d, column %d: %s", e.Line, e.Column, e.Problem)
}

type parser struct {
	dec    jsontext.Decoder
	reader strings.Reader
	text   string
	stack  []Value
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// Parse reads one JSON value. Strings in the result share text's memory.
func Parse(text string, opts ...jsontext.Options) (*Value, error) {
	p := parsers.Get().(*parser)
	p.text = text
	p.reader.Reset(text)
	p.dec.Reset(&p.reader, opts...)
	v, err := p.value()
	if end := int(p.dec.InputOffset()); err == nil && strings.Trim(text[end:], " \t\r\n") != "" {
		err = &jsontext.SyntacticError{ByteOffset: int64(end), Err: errTrailing}
	}
	if err != nil {
		return nil, syntaxError(text, err)
	}
	p.text = ""
	p.reader.Reset("")
	parsers.Put(p)
	return &v, nil
}

var errTrailing = errors.New("there is more text after the value")

func (p *parser) value() (Value, error) {
	kind := p.dec.PeekKind()
	if kind != Object && kind != Array {
		text, err := p.scalar()
		return Value{Kind: kind, Text: text}, err
	}
	if _, err := p.dec.ReadToken(); err != nil {
		return Value{}, err
	}
	start := len(p.stack)
	for p.dec.PeekKind() != kind+2 {
		var key string
		var err error
		if kind == Object {
			if key, err = p.scalar(); err != nil {
				return Value{}, err
			}
		}
		item, err := p.value()
		if err != nil {
			return Value{}, err
		}
		item.Key = key
		p.stack = append(p.stack, item)
	}
	items := slices.Clone(p.stack[start:])
	clear(p.stack[start:])
	p.stack = p.stack[:start]
	_, err := p.dec.ReadToken()
	return Value{Kind: kind, Items: items}, err
}

func (p *parser) scalar() (string, error) {
	spelled, err := p.dec.ReadValue()
	if err != nil {
		return "", err
	}
	end := int(p.dec.InputOffset())
	text := p.text[end-len(spelled) : end]
	if text[0] != '"' {
		return text, nil
	}
	if !strings.Contains(text, `\`) {
		return text[1 : len(text)-1], nil
	}
	content, _ := jsontext.AppendUnquote(nil, spelled) // the decoder has judged it
	return string(content), nil
}

func syntaxError(text string, err error) error {
	at, problem := len(text), "it ends too early"
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		at, problem = min(at, int(syntactic.ByteOffset)), syntactic.Err.Error()
		if strings.HasPrefix(problem, "invalid") && !strings.Contains(problem, "UTF-8") {
			problem = "a character is out of place"
		}
	}
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		problem = "it is UTF-16; save it as UTF-8"
	}
	return &SyntaxError{
		Line:    1 + strings.Count(text[:at], "\n"),
		Column:  at - strings.LastIndexByte(text[:at], '\n'),
		Problem: problem,
	}
}
