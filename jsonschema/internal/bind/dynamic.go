package bind

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/magicbyte/magicbyte/jsonschema/internal/tape"
)

// What a map costs, about, and each entry beyond its key and value.
const mapBytes, entryBytes = 48, 16

func (s *state) dynamic(t int) (any, error) {
	switch d := s.doc; d.Kind(t) {
	case tape.Null:
		return nil, nil
	case tape.Boolean:
		return d.Raw(t)[0] == 't', nil
	case tape.Number:
		return json.Number(s.keep(t, d.Raw(t))), nil
	case tape.String:
		return s.keep(t, d.Text(t)), nil
	case tape.Array:
		return s.dynamicArray(t)
	}
	return s.dynamicObject(t)
}

func (s *state) dynamicArray(t int) (items []any, err error) {
	if err := s.spend(s.doc.Len(t)+1, 32); err != nil {
		return nil, err
	}
	items = make([]any, s.doc.Len(t))
	for i, item := 0, t+1; i < len(items) && err == nil; i, item = i+1, s.doc.Next(item) {
		items[i], err = s.dynamic(item)
	}
	return items, err
}

func (s *state) dynamicObject(t int) (members map[string]any, err error) {
	size := s.doc.Len(t)
	if size > 0 {
		size = max(size, 6) // a map grows eight entries at a time
	}
	if err := s.spend(size+1, mapBytes+entryBytes); err != nil {
		return nil, err
	}
	members = make(map[string]any, s.doc.Len(t))
	for k := t + 1; k < s.doc.Next(t) && err == nil; k = s.doc.Next(k + 1) {
		name := s.keep(k, s.doc.Text(k))
		members[name], err = s.dynamic(k + 1)
	}
	return members, err
}

// maxDynamicDepth is where appendDynamic hands over to encoding/json, which looks for cycles.
const maxDynamicDepth = 200

// appendDynamic writes what decoding puts in an any, without the reflection that
// makes encoding/json slow at maps. Any other value, or any error, is left to that.
func appendDynamic(dst []byte, value any, depth int) ([]byte, error) {
	switch v := value.(type) {
	case string:
		if out, err := jsontext.AppendQuote(dst, v); err == nil {
			return out, nil
		}
	case bool:
		return strconv.AppendBool(dst, v), nil
	case int:
		return strconv.AppendInt(dst, int64(v), 10), nil
	case int64:
		return strconv.AppendInt(dst, v, 10), nil
	case float64:
		if size := math.Abs(v); size == 0 || 1e-6 <= size && size < 1e21 {
			return strconv.AppendFloat(dst, v, 'f', -1, 64), nil
		}
	case []any:
		if len(v) > 0 && depth < maxDynamicDepth {
			return appendItems(dst, v, depth+1)
		}
	case map[string]any:
		if len(v) > 0 && depth < maxDynamicDepth {
			return appendMembers(dst, v, depth+1)
		}
	}
	return appendReflected(dst, value)
}

func appendItems(dst []byte, items []any, depth int) (_ []byte, err error) {
	for i, before := 0, byte('['); i < len(items) && err == nil; i, before = i+1, ',' {
		dst, err = appendDynamic(append(dst, before), items[i], depth)
	}
	return append(dst, ']'), err
}

func appendMembers(dst []byte, members map[string]any, depth int) (_ []byte, err error) {
	names := make([]string, 0, 16)
	for name := range members {
		names = append(names, name)
	}
	slices.Sort(names)
	for i, before := 0, byte('{'); i < len(names) && err == nil; i, before = i+1, ',' {
		dst, _ = jsontext.AppendQuote(append(dst, before), names[i]) // bad UTF-8 becomes U+FFFD, which Altered finds
		dst, err = appendDynamic(append(dst, ':'), members[names[i]], depth)
	}
	return append(dst, '}'), err
}
