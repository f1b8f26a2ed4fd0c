package serde

import "context"

// SchemaID returns the id of the schema that s writes topic's records with.
// It fails as [Serializer.Preflight] does.
func (s *Serializer[T]) SchemaID(ctx context.Context, topic string) (int32, error) {
	r, err := s.route(ctx, topic)
	if err != nil {
		return 0, err
	}
	return r.id, nil
}
