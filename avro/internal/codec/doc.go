// Package codec compiles a plan or a schema, with a Go type, into a flat table
// of operations on field offsets, and runs such tables.
//
// One loop decodes and one encodes. Pointers, nullable unions and interfaces
// are modes of an operation and not operations of their own, so typed and
// dynamic values share each type's code.
//
// The compile_*.go files use reflect and decide everything. Only memory.go and
// the run_*.go files, which carry the tables out, use unsafe.
package codec
