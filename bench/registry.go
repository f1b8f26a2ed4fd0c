package main

import (
	"context"
	"fmt"
	"sync"

	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
)

var ctx = context.Background()

// registry is the one that every library is pointed at. It lives as long as the process.
var registry = sync.OnceValue(registrytest.NewServer)

var client = sync.OnceValue(func() *registryclient.Client {
	c := must(registryclient.New(registry().URL))
	check(c.SetLevel(ctx, "", registryclient.None))
	return c
})

var topics int

// newTopic registers an Avro schema for a new topic's values.
func newTopic(schema string) (topic string, id int32) {
	topics++
	topic = fmt.Sprint("bench.topic.", topics)
	return topic, must(client().Register(ctx, topic+"-value", registryclient.Schema{Text: schema}))
}
