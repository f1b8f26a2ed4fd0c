// Package serde turns Go values into Schema Registry records and back, in any
// format. Get a [Serializer] or [Deserializer] from package avro, jsonschema or
// protobuf, and pass it the options found here.
//
// A record is either right or refused. [ActionFor] says what to do with a
// refusal: try again, set the record aside, or stop.
//
// A serializer looks its schema up and never registers it, unless given
// [AutoRegister]. Once a schema is in use, neither side takes a lock or calls
// the registry client.
package serde
