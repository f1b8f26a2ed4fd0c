package registryclient

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/magicbyte/magicbyte/internal/levels"
	"github.com/magicbyte/magicbyte/internal/textfile"
)

const (
	snapshotFormat  = 1
	maxSnapshotSize = 256 << 20
)

type snapshotFile struct {
	Format   int            `json:"magicbyteSnapshot"`
	Context  schemaContext  `json:"context"`
	Level    Level          `json:"level,omitempty"`
	Subjects []*heldSubject `json:"subjects"`
	Schemas  []heldSchema   `json:"schemas"`
}

type heldSchema struct {
	Context schemaContext `json:"context,omitempty"` // if not the snapshot's
	document
}

// Bytes returns s as indented JSON. The same contents give the same bytes, so
// the file changes in version control only when the registry does.
func (s *Snapshot) Bytes() []byte {
	file := snapshotFile{Format: snapshotFormat, Context: s.context, Level: s.level, Subjects: []*heldSubject{}, Schemas: []heldSchema{}}
	for _, name := range s.Subjects() {
		file.Subjects = append(file.Subjects, s.subjects[name])
	}
	for _, k := range slices.SortedFunc(maps.Keys(s.schemas), func(a, b schemaKey) int {
		return cmp.Or(cmp.Compare(a.context, b.context), cmp.Compare(a.id, b.id), cmp.Compare(a.guid, b.guid))
	}) {
		schema := s.schemas[k]
		held := heldSchema{document: documentOf(*schema)}
		if held.ID, held.GUID, held.Type = schema.ID, schema.GUID, schema.Type; k.context != s.context {
			held.Context = k.context
		}
		file.Schemas = append(file.Schemas, held)
	}
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	_ = enc.Encode(file) // strings, numbers and their collections cannot fail
	return out.Bytes()
}

// WriteFile saves s atomically: a reader sees the old file or the new one, whole.
// An old file keeps its permissions, and a new one is readable by all.
func (s *Snapshot) WriteFile(path string) error {
	data := s.Bytes()
	if len(data) > maxSnapshotSize {
		return during(errSnapshotSize, "writing a snapshot")
	}
	_, statErr := os.Stat(path)
	err := atomic.WriteFile(path, bytes.NewReader(data))
	if err == nil && errors.Is(statErr, fs.ErrNotExist) {
		err = os.Chmod(path, 0o644)
	}
	return during(err, "writing a snapshot")
}

var errSnapshotSize = fmt.Errorf("it is larger than %d MiB; export fewer subjects", maxSnapshotSize>>20)

// ReadSnapshot reads a file that [Snapshot.WriteFile] wrote.
func ReadSnapshot(path string) (*Snapshot, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, during(err, "reading a snapshot")
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, maxSnapshotSize+1))
	if err != nil {
		return nil, during(err, "reading a snapshot")
	}
	s, err := parseSnapshot(data)
	return s, during(err, "snapshot %s", path)
}

// ParseSnapshot reads a snapshot file's contents, as from go:embed.
func ParseSnapshot(data []byte) (*Snapshot, error) {
	s, err := parseSnapshot(data)
	return s, during(err, "snapshot")
}

// withoutBOM returns a text file's contents as plain UTF-8.
func withoutBOM(data []byte) []byte {
	text, _ := io.ReadAll(textfile.Decode(bytes.NewReader(data))) // bad UTF-16 is replaced, not refused
	return text
}

func parseSnapshot(data []byte) (*Snapshot, error) {
	if len(data) > maxSnapshotSize {
		return nil, errSnapshotSize
	}
	file, err := decodeSnapshot(withoutBOM(data))
	if err != nil {
		return nil, err
	}
	s := newSnapshot(cmp.Or(file.Context, defaultContext))
	if s.level, err = knownLevel(file.Level); err != nil {
		return nil, fmt.Errorf("it %w", err)
	}
	for _, held := range file.Schemas {
		if err := s.loadSchema(held); err != nil {
			return nil, fmt.Errorf("schema id %d %w; export the snapshot again", held.ID, err)
		}
	}
	for _, sub := range file.Subjects {
		if sub == nil {
			return nil, errors.New("a subject is null; export the snapshot again")
		}
		if err := s.loadSubject(sub); err != nil {
			return nil, fmt.Errorf("subject %q %w; export the snapshot again", sub.Name, err)
		}
	}
	return s, nil
}

func decodeSnapshot(data []byte) (file snapshotFile, err error) {
	var head struct {
		Format int `json:"magicbyteSnapshot"`
	}
	err = json.Unmarshal(data, &head)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return file, fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n")), err)
	}
	if err != nil || head.Format == 0 {
		return file, errors.New(`it is not a snapshot: it has no whole number under "magicbyteSnapshot"`)
	}
	if head.Format != snapshotFormat {
		return file, fmt.Errorf("it is in format %d, and this release reads format %d; upgrade, or export it again", head.Format, snapshotFormat)
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	err = dec.Decode(&file)
	return file, err
}

func (s *Snapshot) loadSchema(held heldSchema) error {
	before := s.Len()
	switch {
	case !held.hasText():
		return errors.New("has no text")
	case held.ID < 0 || held.ID == 0 && held.GUID == "":
		return errors.New("has neither a positive id nor a GUID")
	}
	if s.addSchema(cmp.Or(held.Context, s.context), held.schema()); s.Len() == before {
		return errors.New("is listed twice")
	}
	return nil
}

// knownLevel returns a level in the registry's spelling. It may be empty.
func knownLevel(typed Level) (Level, error) {
	level, ok := levels.Parse(typed)
	if !ok && strings.TrimSpace(string(typed)) != "" {
		return "", fmt.Errorf("has the level %q, which is not one of %v", typed, levels.All[Level]())
	}
	return level, nil
}

func (s *Snapshot) loadSubject(sub *heldSubject) (err error) {
	if sub.Name == "" {
		return errors.New("has no name")
	}
	if s.subjects[sub.Name] != nil {
		return errors.New("is listed twice")
	}
	if sub.Level, err = knownLevel(sub.Level); err != nil {
		return err
	}
	slices.SortStableFunc(sub.Versions, func(a, b heldVersion) int { return cmp.Compare(a.Version, b.Version) })
	ids := slices.Collect(maps.Values(sub.Lookups))
	for i, v := range sub.Versions {
		if v.Version < 1 || i > 0 && v.Version == sub.Versions[i-1].Version {
			return fmt.Errorf("has a version %d that is listed twice, or is not positive", v.Version)
		}
		ids = append(ids, v.ID)
	}
	for _, id := range ids {
		if s.schema(sub.Name, id) == nil {
			return fmt.Errorf("names schema id %d, which the file lacks", id)
		}
	}
	if _, ok := sub.find(sub.Latest); !ok && sub.Latest != 0 {
		return fmt.Errorf("names version %d as the latest, which the file lacks", sub.Latest)
	}
	s.subjects[sub.Name] = sub
	return nil
}
