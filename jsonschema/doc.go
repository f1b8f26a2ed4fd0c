// Package jsonschema writes and reads JSON records in the Schema Registry wire format.
//
// Drafts 4, 6, 7, 2019-09 and 2020-12 are understood; a schema that names none
// of them is draft-07. A $ref resolves only to the references given to [Parse]
// or held by the registry, never to a file or a URL.
//
// Validation is on in both directions and judges the bytes on the wire. An
// error gives the JSON pointer and the rule, and never a value. Duplicate keys,
// trailing text, text that is not UTF-8 and excessive depth are always refused.
//
// # Go types
//
// T is anything that encoding/json takes, [encoding/json.RawMessage] included,
// and struct tags mean the same. The differences are there to keep data right:
//
//   - A number in an any is an [encoding/json.Number], so large integers stay exact.
//   - 1.0 and 1e2 are integers, as they are to JSON Schema.
//   - A struct field that a given closed schema does not declare fails construction.
//   - A member of exactly a field's name beats one in another letter case, and a
//     member that differs only in case from a declared property sets no field.
//   - A JSON array too long for a Go array, and a Go string that is not UTF-8, are errors.
//   - Reading replaces the whole value, and leaves it untouched on failure.
package jsonschema
