package plan

import (
	"slices"

	"github.com/magicbyte/magicbyte/avro/internal/avrojson"
	"github.com/magicbyte/magicbyte/avro/internal/schema"
)

func (r *resolver) record(s *Step) {
	s.Op, s.Fields = Record, make([]Field, len(s.Writer.Fields))
	sources := matchFields(s.Writer, s.Reader)
	for i, source := range sources {
		if source >= 0 {
			s.Fields[source] = Field{i, r.resolve(s.Writer.Fields[source].Type, s.Reader.Fields[i].Type)}
		}
	}
	var dropped map[string]string // the skipped fields' names, by type
	for i, source := range sources {
		if source >= 0 {
			continue
		}
		f := &s.Reader.Fields[i]
		namesake := s.Writer.Index(f.Name) // which another field's alias has taken
		for j := 0; namesake < 0 && j < len(f.Aliases); j++ {
			namesake = s.Writer.Index(f.Aliases[j])
		}
		if namesake >= 0 {
			s.shadows = append(s.shadows, Field{i, r.resolve(s.Writer.Fields[namesake].Type, f.Type)})
		}
		if f.Default == nil {
			if dropped == nil {
				dropped = s.droppedByType()
			}
			s.missingField(f, dropped[f.Type.String()], namesake < 0)
		} else if data, err := avrojson.Default(f); err != nil {
			s.badDefault(f, err)
		} else {
			s.Defaults = append(s.Defaults, Default{i, data, r.resolve(f.Type, f.Type)})
		}
	}
}

func (s *Step) droppedByType() map[string]string {
	dropped := map[string]string{}
	for i, f := range slices.Backward(s.Fields) {
		if f.Step == nil {
			dropped[s.Writer.Fields[i].Type.String()] = s.Writer.Fields[i].Name
		}
	}
	return dropped
}

// matchFields returns the writer's position for each reader field, or -1. As in
// Java, an alias renames the writer's field, which so leaves its old name free.
func matchFields(writer, reader *schema.Node) []int {
	sources := make([]int, len(reader.Fields))
	renamed, aliases := map[int]bool{}, map[string]bool{}
	for i := range reader.Fields {
		for _, alias := range reader.Fields[i].Aliases {
			aliases[alias] = true
		}
	}
	for i := range reader.Fields {
		sources[i] = -1
		for _, alias := range reader.Fields[i].Aliases {
			if at := writer.Index(alias); at >= 0 && !renamed[at] && !keepsName(writer, &reader.Fields[i], alias, aliases) {
				sources[i], renamed[at] = at, true
				break
			}
		}
	}
	for i := range reader.Fields {
		if at := writer.Index(reader.Fields[i].Name); sources[i] < 0 && !renamed[at] {
			sources[i] = at
		}
	}
	return sources
}

// keepsName reports whether f should read the writer's field of its own name in
// spite of its alias: the writer has made the same rename, or nothing else reads that field.
func keepsName(writer *schema.Node, f *schema.Field, alias string, readerAliases map[string]bool) bool {
	at := writer.Index(f.Name)
	return at >= 0 && (slices.Contains(writer.Fields[at].Aliases, alias) || !readerAliases[f.Name])
}
