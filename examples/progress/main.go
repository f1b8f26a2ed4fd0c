// Command progress moves a topic of bare JSON onto the Schema Registry.
//
// The topic learning.progress starts with records from a producer that knows no
// registry. The consumer chooses to accept them, validated against its own
// schema, beside the framed records of a producer that has moved. The broker
// and the registry run in process, so it needs nothing else:
//
//	go run ./examples/progress
package main

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/magicbyte/magicbyte/jsonschema"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/registryclient/registrytest"
	"github.com/magicbyte/magicbyte/serde"
	"github.com/magicbyte/magicbyte/serde/kgoserde"
)

const topic, deadLetters = "learning.progress", "learning.progress.dlq"

//go:embed progress.schema.json
var schemaText string

// Progress is one step of a learner through a lesson.
type Progress struct {
	EventID   string   `json:"event_id"`
	CourseID  string   `json:"course_id"`
	LessonID  string   `json:"lesson_id"`
	EventTime int64    `json:"event_time"`
	EventType string   `json:"event_type"`
	Percent   *float64 `json:"percent,omitempty"`
	Tags      []string `json:"tags,omitempty"`
}

type codec = kgoserde.Codec[string, Progress]

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	server := registrytest.NewServer()
	defer server.Close()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, topic, deadLetters))
	if err != nil {
		return err
	}
	defer cluster.Close()
	kafka, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DefaultProduceTopic(topic), kgo.ConsumeTopics(topic))
	if err != nil {
		return err
	}
	defer kafka.Close()
	registry, err := registryclient.New(server.URL)
	if err != nil {
		return err
	}
	// In production a reviewed change registers the schema, not the program.
	if _, err := registry.Register(ctx, topic+"-value", registryclient.Schema{Type: registryclient.JSON, Text: schemaText}); err != nil {
		return err
	}
	events, err := newCodec(ctx, registry)
	if err != nil {
		return err
	}
	if err := produceBare(ctx, kafka); err != nil {
		return err
	}
	if err := produce(ctx, kafka, events, out); err != nil {
		return err
	}
	return consume(ctx, kafka, events, out)
}

func newCodec(ctx context.Context, registry *registryclient.Client) (*codec, error) {
	schema, err := jsonschema.Parse(schemaText)
	if err != nil {
		return nil, err
	}
	writer, err := jsonschema.NewSerializer[Progress](registry, schema)
	if err != nil {
		return nil, err
	}
	if err := writer.Preflight(ctx, topic); err != nil {
		return nil, err
	}
	// Without AcceptUnframed a bare record is refused. Remove it once none is left on the topic.
	reader, err := jsonschema.NewDeserializer[Progress](registry, schema, jsonschema.AcceptUnframed())
	if err != nil {
		return nil, err
	}
	if err := reader.Preflight(ctx, topic); err != nil {
		return nil, err
	}
	return kgoserde.NewCodec(kgoserde.String(), kgoserde.Schema(writer, reader))
}

// produceBare is the old producer, which checks nothing.
func produceBare(ctx context.Context, kafka *kgo.Client) error {
	return kafka.ProduceSync(ctx,
		kgo.KeyStringRecord("learner-1", `{"event_id":"e1","course_id":"go","lesson_id":"maps","event_time":1767225600000,"event_type":"started"}`),
		kgo.KeyStringRecord("learner-1", `{"event_id":"e2","course_id":"go","lesson_id":"maps","event_time":"noon","event_type":"progressed"}`),
	).FirstErr()
}

// produce is the new producer, which cannot publish an invalid record.
func produce(ctx context.Context, kafka *kgo.Client, events *codec, out io.Writer) error {
	producer := kgoserde.NewProducer(kafka, events)
	for _, event := range []Progress{
		{EventID: "e3", CourseID: "go", LessonID: "maps", EventTime: 1767225660000, EventType: "progressed", Percent: new(140.0)},
		{EventID: "e4", CourseID: "go", LessonID: "maps", EventTime: 1767225720000, EventType: "completed", Percent: new(100.0)},
	} {
		err := producer.ProduceSync(ctx, &kgo.Record{}, new("learner-1"), &event)
		if serde.ActionFor(err) == serde.Quarantine {
			_, err = fmt.Fprintf(out, "not produced: %v\n", err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// consume prints the events up to the one that completes the lesson.
func consume(ctx context.Context, kafka *kgo.Client, events *codec, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	return kgoserde.Consume(ctx, kafka, events, func(_ context.Context, r kgoserde.Record[string, Progress]) error {
		if r.Value == nil {
			return nil // a tombstone
		}
		if r.Value.EventType == "completed" {
			defer stop()
		}
		_, err := fmt.Fprintf(out, "offset %d: %s %s %s\n", r.Raw.Offset, *r.Key, r.Value.EventType, r.Value.LessonID)
		return err
	}, kgoserde.WithLogger(slog.New(slog.DiscardHandler)), kgoserde.DeadLetterFunc(func(ctx context.Context, letter kgoserde.DeadLetter) error {
		if err := kafka.ProduceSync(ctx, letter.Record(deadLetters)).FirstErr(); err != nil {
			return err
		}
		_, err := fmt.Fprintf(out, "offset %d: set aside: %s\n", letter.Offset, letter.Reason)
		return err
	}))
}
