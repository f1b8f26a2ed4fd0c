package logical

import (
	"github.com/magicbyte/magicbyte/avro/internal/raw"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

// AppendParsed appends the decimal or UUID that text spells, as a value of type n.
func AppendParsed(dst []byte, n *schema.Node, text string) ([]byte, error) {
	if n.Logical.IsDecimal() {
		r, err := ParseDecimal(text)
		if err != nil {
			return dst, err
		}
		return AppendDecimal(dst, n, r)
	}
	id, err := ParseUUID(text)
	if n.Kind == schema.Fixed {
		return append(dst, id[:]...), err
	}
	return raw.AppendSpan(dst, text), err
}
