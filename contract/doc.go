// Package contract holds the promises that a schema cannot: which fields are
// money, which names may never appear, who reads the topic, and how its schemas
// may change. It works alike for Avro, JSON Schema and Protobuf.
//
// A contract is a YAML file beside the schemas:
//
//	topic: commerce.purchase_line
//	owner: commerce data
//	compatibility: FULL_TRANSITIVE
//	key: {schema: purchase_line_key.avsc}
//	value: {schema: purchase_line.v2.avsc}
//	prohibited: [email, card_number]
//
// In review, [Check] tests it against a registry or a snapshot and [Apply]
// registers it; the magicbyte command does both. In a producer, [ValueOptions]
// holds each record to it, and [Contract.Preflight] the deployment.
package contract
