package serde

import "errors"

// A SubjectStrategy names the subject that holds a topic's schemas. name is the
// record's: an Avro record's or Protobuf message's full name, or a JSON
// Schema's title. It is empty where the schema has none.
type SubjectStrategy func(topic, name string, key bool) (string, error)

var (
	errNoTopic = errors.New("the subject strategy needs a topic, and it is empty")
	errNoName  = errors.New("the subject strategy needs a record name, and there is none; " +
		"give an Avro record, a Protobuf message or a JSON Schema with a title, or use TopicName")
)

// wrongSubject is the advice for a subject that does not exist.
const wrongSubject = "if that is not the subject you expect, check the topic, serde.ForKey and serde.WithSubject"

// TopicName is the default strategy: <topic>-key or <topic>-value.
func TopicName(topic, _ string, key bool) (string, error) {
	if topic == "" {
		return "", errNoTopic
	}
	return topic + "-" + sideName(key), nil
}

// RecordName is the strategy <name>, for a type that keeps one history on every topic.
func RecordName(_, name string, _ bool) (string, error) {
	if name == "" {
		return "", errNoName
	}
	return name, nil
}

// TopicRecordName is the strategy <topic>-<name>, for a topic of several types.
func TopicRecordName(topic, name string, _ bool) (string, error) {
	switch {
	case name == "":
		return "", errNoName
	case topic == "":
		return "", errNoTopic
	}
	return topic + "-" + name, nil
}
