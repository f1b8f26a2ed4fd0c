// Package registryclient is a Schema Registry client that rides out outages.
//
// It works with Confluent's registry, Karapace, Redpanda and Apicurio, and
// knows no schema language. A schema fetched by id is kept until the cache is
// full, callers that want the same thing share one request, and requests are
// retried and failed over within a deadline. With a [Snapshot] a program can
// also start while the registry is down.
//
// Errors come in classes, such as [ErrUnavailable] and [ErrUnknownID], which
// keep a registry that cannot answer apart from one that answers no.
package registryclient
