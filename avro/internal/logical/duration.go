package logical

import "encoding/binary"

// A Duration is Avro's duration. Its parts do not convert into each other.
type Duration struct{ Months, Days, Milliseconds uint32 }

// ReadDuration reads a duration's 12 bytes.
func ReadDuration(data []byte) Duration {
	le := binary.LittleEndian
	return Duration{le.Uint32(data), le.Uint32(data[4:]), le.Uint32(data[8:])}
}

// AppendDuration appends a duration's 12 bytes.
func AppendDuration(dst []byte, d Duration) []byte {
	le := binary.LittleEndian
	return le.AppendUint32(le.AppendUint32(le.AppendUint32(dst, d.Months), d.Days), d.Milliseconds)
}
