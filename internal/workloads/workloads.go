// Package workloads holds the schemas that tests, examples and benchmarks share.
package workloads

import _ "embed" // for go:embed

// The purchase line's history, its key, and the progress event.
var (
	//go:embed purchase_line_key.avsc
	PurchaseLineKey string
	//go:embed purchase_line.v1.avsc
	PurchaseLineV1 string
	// PurchaseLineV2 adds currency, with the default USD.
	//go:embed purchase_line.v2.avsc
	PurchaseLineV2 string
	// PurchaseLineRenamed renames unit_price_cents with no alias, which breaks readers.
	//go:embed purchase_line.renamed.avsc
	PurchaseLineRenamed string
	//go:embed progress.schema.json
	Progress string
)
