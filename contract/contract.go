package contract

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/magicbyte/magicbyte/internal/evolution"
	"github.com/magicbyte/magicbyte/internal/schemafile"
	"github.com/magicbyte/magicbyte/internal/textfile"
	"github.com/magicbyte/magicbyte/registryclient"
	"github.com/magicbyte/magicbyte/serde"
)

// A Contract is a contract file with all the schemas that it names. It never
// changes, and is safe for concurrent use.
type Contract struct {
	path       string
	topic      string
	owner      string
	level      registryclient.Level
	upgrade    Order // empty if none is promised
	key, value *side // key is nil for keys that have no schema
	nullKey    bool

	prohibited  []string
	exempt      []string
	idempotency []string
	eventTime   string
	money       []named // a field and its unit
}

// A side is the key's or the value's part of a contract.
type side struct {
	isKey      bool
	path       string
	message    string // Protobuf only
	strategy   serde.SubjectStrategy
	references []reference
	readers    []reader
	accept     map[string][]Rule // by field

	subject string
	*schema
}

// A reference says where one of a schema's references is, on disk and in the registry.
type reference struct {
	name, path, subject string
	version             int // 0 if the contract may register it
}

// A reader is the schema that one consumer has deployed.
type reader struct {
	name, path string
	*schema
}

type named struct{ name, value string }

// A schema is a schema file with its fields.
type schema struct {
	file *schemafile.File
	*evolution.Schema
}

// Load reads a contract and its schemas. It fails for a file that is missing or
// malformed, naming the file and the line; whether the promises hold is for
// [Check] and [Contract.Verify] to say.
func Load(name string) (*Contract, error) { return LoadFS(textfile.Disk, filepath.ToSlash(name)) }

// LoadFS is [Load] for files in fsys, such as an embed.FS.
func LoadFS(fsys fs.FS, name string) (*Contract, error) {
	text, err := textfile.Read(fsys, name)
	if err != nil {
		return nil, err
	}
	c, err := parse(name, text)
	if err != nil {
		return nil, err
	}
	for _, s := range c.sides() {
		if err := c.load(fsys, s); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", name, s.name(), err)
		}
	}
	return c, nil
}

// Topic returns the topic that the contract is for.
func (c *Contract) Topic() string { return c.topic }

// Subjects returns the subject of the key, if that has a schema, and then the value's.
func (c *Contract) Subjects() []string {
	var subjects []string
	for _, s := range c.sides() {
		subjects = append(subjects, s.subject)
	}
	return subjects
}

// KeySchema returns the text of the key's schema, or "" if it has none.
func (c *Contract) KeySchema() string {
	if c.key == nil {
		return ""
	}
	return c.key.file.Source.Text
}

// ValueSchema returns the text of the value's schema.
func (c *Contract) ValueSchema() string { return c.value.file.Source.Text }

func (c *Contract) sides() []*side {
	if c.key == nil {
		return []*side{c.value}
	}
	return []*side{c.key, c.value}
}

func (s *side) name() string {
	if s.isKey {
		return "key"
	}
	return "value"
}

// reference returns what the contract says of a reference, with the defaults filled in.
func (s *side) reference(name string) reference {
	var ref reference
	if i := slices.IndexFunc(s.references, func(r reference) bool { return r.name == name }); i >= 0 {
		ref = s.references[i]
	}
	ref.subject = cmp.Or(ref.subject, name)
	return ref
}

// locate resolves a path that the contract gives, as written on any system.
func (c *Contract) locate(name string) string {
	if name = strings.ReplaceAll(name, `\`, "/"); filepath.IsAbs(name) {
		return name
	}
	return path.Join(path.Dir(c.path), name)
}

func (c *Contract) load(fsys fs.FS, s *side) (err error) {
	loader := schemafile.Loader{FS: fsys, Named: map[string]string{}, Include: []string{path.Dir(c.path)}}
	for _, ref := range s.references {
		if ref.path != "" {
			loader.Named[ref.name] = c.locate(ref.path)
		}
	}
	if s.schema, err = loadSchema(loader, c.locate(s.path)); err != nil {
		return err
	}
	for _, ref := range s.references {
		if !slices.ContainsFunc(s.file.Source.Deps, func(d registryclient.Dependency) bool { return d.Name == ref.name }) {
			return fmt.Errorf("%s has no reference named %q; spell it as the schema does, or remove it", s.path, ref.name)
		}
	}
	if s.message, err = s.recordName(); err != nil {
		return err
	}
	if s.subject, err = s.strategy(c.topic, s.message, s.isKey); err != nil {
		return err
	}
	for i, r := range s.readers {
		// A reader's own copies of the references come first, being what it has deployed.
		if s.readers[i].schema, err = loadSchema(schemafile.Loader{FS: fsys, Include: []string{path.Dir(s.file.Path)}, Fallback: loader.Named}, c.locate(r.path)); err != nil {
			return fmt.Errorf("reader %q: %w", r.name, err)
		}
	}
	return nil
}

func loadSchema(loader schemafile.Loader, name string) (*schema, error) {
	file, err := loader.Load(name)
	if err != nil {
		return nil, err
	}
	return schemaOf(file)
}

func schemaOf(file *schemafile.File) (*schema, error) {
	listed, err := evolution.FromFile(file)
	return &schema{file, listed}, err
}

// recordName returns the full name of the record that the topic carries.
func (s *side) recordName() (string, error) {
	if s.message == "" {
		return s.Name(), nil
	}
	if s.Type != registryclient.Protobuf {
		return "", fmt.Errorf("message is only for Protobuf, and %s is not; remove it", s.path)
	}
	owners := ownersOf(s.Schema)
	if i := slices.IndexFunc(owners, func(owner string) bool { return strings.HasSuffix("."+owner, "."+s.message) }); i >= 0 {
		return owners[i], nil
	}
	return "", fmt.Errorf("%s has no message %q with fields; it has %s", s.path, s.message, strings.Join(owners, ", "))
}

// ownersOf lists the top-level types of a schema, which is [""] for one that is a single record.
func ownersOf(s *evolution.Schema) []string {
	var owners []string
	for i := range s.Fields {
		owners = append(owners, s.Fields[i].Owner)
	}
	if owners == nil {
		return []string{""}
	}
	return slices.Compact(owners)
}
