// Package orderpb holds the example's schema and the code generated from it.
package orderpb

import _ "embed" // for Source

//go:generate go run ../../../internal/protogen order.proto

// Source is the file as a review pipeline registers it.
//
//go:embed order.proto
var Source string
