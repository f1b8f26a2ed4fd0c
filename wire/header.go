package wire

import "slices"

// A Header is a Kafka record header.
type Header struct {
	Key   string
	Value []byte
}

// The headers that carry a prefix in the header form.
const (
	KeyHeader   = "__key_schema_id"
	ValueHeader = "__value_schema_id"
)

// FindHeader returns the value of the last header named key. Nil means that
// the record is not in the header form, and carries its own prefix.
func FindHeader(headers []Header, key string) []byte {
	for _, h := range slices.Backward(headers) {
		if h.Key == key {
			return h.Value
		}
	}
	return nil
}

// SetHeader returns headers with none named key, followed by one holding value
// unless that is nil. It never writes to the array behind headers, which a
// consumed record may share.
func SetHeader(headers []Header, key string, value []byte) []Header {
	named := func(h Header) bool { return h.Key == key }
	if slices.ContainsFunc(headers, named) {
		headers = slices.DeleteFunc(slices.Clone(headers), named)
	}
	if value == nil {
		return headers
	}
	with := make([]Header, len(headers)+1)
	with[copy(with, headers)] = Header{Key: key, Value: value}
	return with
}
