package wire

import (
	"encoding/binary"
	"fmt"
	"math"
)

// maxIndexes is far past the nesting that Protobuf compilers accept.
const maxIndexes = 100

// AppendIndexes appends a Protobuf message's place in its registered file: its
// position among the messages at each level of nesting.
func AppendIndexes(dst []byte, indexes []int) []byte {
	if len(indexes) == 1 && indexes[0] == 0 {
		return append(dst, 0)
	}
	dst = binary.AppendVarint(dst, int64(len(indexes)))
	for _, i := range indexes {
		dst = binary.AppendVarint(dst, int64(i))
	}
	return dst
}

// ParseIndexes appends the message indexes that start data to dst, and returns
// what follows them. It allocates only if dst is too small. Errors wrap [ErrFraming].
func ParseIndexes(dst []int, data []byte) (indexes []int, rest []byte, err error) {
	count, n := binary.Varint(data)
	switch {
	case n <= 0:
		return nil, nil, fmt.Errorf("%w: the Protobuf message indexes are missing or cut", ErrFraming)
	case count == 0:
		return append(dst, 0), data[n:], nil
	case count < 0 || count > int64(min(len(data)-n, maxIndexes)):
		return nil, nil, fmt.Errorf("%w: the count of Protobuf message indexes is out of range; the producer may have left the indexes out", ErrFraming)
	}
	data = data[n:]
	for range count {
		i, n := binary.Varint(data)
		if n <= 0 || i < 0 || i > math.MaxInt32 {
			return nil, nil, fmt.Errorf("%w: a Protobuf message index is cut or out of range", ErrFraming)
		}
		dst, data = append(dst, int(i)), data[n:]
	}
	return dst, data, nil
}
