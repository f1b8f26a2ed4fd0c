package main

import (
	"encoding/binary"
	"time"
)

// decodeByHand reads an old purchase line as version 2, as fast as plain Go can:
// one allocation, no table, no schema look-up, and no check but Go's own bounds.
func decodeByHand(data []byte, dst *lineV2) {
	text, pos := string(data), 5
	long := func() int64 {
		u := uint64(data[pos])
		if pos++; u >= 0x80 {
			var n int
			u, n = binary.Uvarint(data[pos-1:])
			pos += n - 1
		}
		return int64(u>>1) ^ -int64(u&1)
	}
	str := func() string {
		n := int(data[pos] >> 1)
		pos += 1 + n
		return text[pos-n : pos]
	}
	dst.Seq = long()
	dst.OrderID, dst.LineID, dst.CourseID = str(), str(), str()
	dst.Type = [...]string{"sale", "refund"}[long()]
	dst.Cents, dst.Quantity = long(), int32(long())
	dst.Time = time.UnixMilli(long()).UTC()
	dst.EventID, dst.Currency = str(), "USD"
}
