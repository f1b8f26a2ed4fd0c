package format

// A MissingReferenceError is a parser's error for a type, import or $ref that
// no reference supplies. It lets a tool find the file and try again.
type MissingReferenceError struct {
	Name string // an Avro full name, a Protobuf import path or a resolved $ref
	Err  error
}

func (e *MissingReferenceError) Error() string { return e.Err.Error() }
func (e *MissingReferenceError) Unwrap() error { return e.Err }
