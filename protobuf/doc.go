// Package protobuf reads and writes Protobuf records in the Confluent wire format.
//
// [NewSerializer] and [NewDeserializer] take the messages that protoc-gen-go
// generates, and use vtprotobuf's methods where a type has them.
// [NewDynamicDeserializer] needs no generated code: it builds each message from
// the schema in the registry.
//
// A record is right or refused. One of another message type is never decoded
// into the target, and a version of the reader's own message that would be
// misread, as when a field number has changed its type, is a [serde.Halt].
// Fields and enum values that the reader lacks are kept by number, as Protobuf
// always does.
package protobuf
