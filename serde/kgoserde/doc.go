// Package kgoserde joins serde's serializers and deserializers to franz-go. It
// works on the program's own [kgo.Client], and with every format.
//
// A [Codec] turns a typed key and value into a [kgo.Record] and back. On it stand:
//
//   - [Producer], which encodes and produces;
//   - [Consume] and [ConsumeBatches], which deliver every record at least once
//     and in order, wait out a registry outage, and set poison aside as dead letters;
//   - [Redrive], which puts dead letters back;
//   - [EncodeHook], [Guard] and [WarmHook], for programs that keep their own
//     Produce and Poll calls.
package kgoserde
