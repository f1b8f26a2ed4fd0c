// Package avro reads and writes Avro records in the Schema Registry wire format,
// resolving each writer's schema to the program's own.
//
// # Go types
//
// T is a struct with `avro:"name"` tags, a primitive, map[string]any or any.
//
//	Avro                 struct field                          in an any
//	int, long            a signed integer that is wide enough  int32, int64
//	float, double        float32, float64                      float32, float64
//	string, enum         string kind, or text methods          string
//	bytes, fixed         []byte, [N]byte                       []byte
//	record               struct, map[string]any                map[string]any
//	array, map           []V, map[string]V                     []any, map[string]any
//	null or one other    *V; a slice or map                    nil or the value
//	any other union      a struct of pointers; Union; any      nil or Union
//	date, timestamps     time.Time, or the stored integer      time.Time, in UTC
//	times                time.Duration, or the stored integer  time.Duration
//	decimals             *big.Rat, string, text methods        *big.Rat
//	uuid                 string, [16]byte, text methods        string
//	duration             Duration, [12]byte                    Duration
//
// Text methods are encoding.TextMarshaler's and TextUnmarshaler's. Writing
// takes any Go number that the Avro type holds exactly.
//
// A struct and the schema given with it must match field for field, or
// construction fails; to read fewer fields, give a smaller reader. A map being
// written takes the default for a missing key, and is refused for an unknown one.
//
// # Resolution
//
// Resolution follows Java's, and like it is lazy: an enum symbol or union
// branch that the reader lacks fails only the records that use it. It departs
// where Java is silently wrong: records of different names never match, and a
// value whose logical type differs between the sides keeps its meaning or is refused.
package avro
