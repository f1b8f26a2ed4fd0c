// Package testpb holds the generated messages that the tests use.
package testpb

import "embed"

//go:generate go run ../../../internal/protogen test_money.proto test_order.proto test_fast.proto test_legacy.proto test_kinds.proto
//go:generate go run ../../../internal/protogen -vt test_fast.proto

//go:embed *.proto
var sources embed.FS

// Source returns a file's text, as a review pipeline would register it.
func Source(path string) string {
	text, err := sources.ReadFile(path)
	if err != nil {
		panic(err)
	}
	return string(text)
}
