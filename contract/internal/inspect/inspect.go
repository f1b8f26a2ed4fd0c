// Package inspect holds one Go value to a contract's promises. The value is
// whatever a serializer takes: a struct, a map, JSON text or a Protobuf message.
package inspect

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/internal/words"
	"github.com/magicbyte/magicbyte/registryclient"
)

// Rules are what a value must keep to.
type Rules struct {
	Class      error // which every refusal wraps
	Type       registryclient.Type
	Fields     []format.Field // of the record, as its schema declares them
	Identity   []string       // the paths that may not be empty
	EventTime  string         // the path that may be neither empty nor zero
	Prohibited words.List
	Exempts    func(label string) bool
}

// An Inspector tests values. It is safe for concurrent use.
type Inspector struct {
	Rules
	required []requirement
	declared map[string]*format.Field // by path
	owners   []string
	shapes   sync.Map // reflect.Type to *shape
}

type requirement struct {
	path   string
	names  []string
	isTime bool
}

// New returns an inspector.
func New(rules Rules) *Inspector {
	in := &Inspector{Rules: rules, declared: map[string]*format.Field{}}
	for i := range rules.Fields {
		f := &rules.Fields[i]
		if in.declared[f.Path] = f; f.Owner != "" && !slices.Contains(in.owners, f.Owner) {
			in.owners = append(in.owners, f.Owner)
		}
	}
	for _, path := range rules.Identity {
		in.required = append(in.required, requirement{path, in.names(path), false})
	}
	if rules.EventTime != "" {
		in.required = append(in.required, requirement{rules.EventTime, in.names(rules.EventTime), true})
	}
	return in
}

// names splits a path into its fields' names, which in JSON may hold dots.
func (in *Inspector) names(path string) []string {
	f := in.declared[path]
	if f == nil || f.Name == path {
		return []string{path}
	}
	return append(in.names(strings.TrimSuffix(path, "."+f.Name)), f.Name)
}

// Check tests the value that pointer points to.
func (in *Inspector) Check(pointer any) error {
	if in.Type == registryclient.Protobuf {
		if dynamic, ok := pointer.(*proto.Message); ok {
			pointer = *dynamic
		}
		if m, ok := pointer.(proto.Message); ok {
			return in.checkMessage(m.ProtoReflect())
		}
		return fmt.Errorf("%w: it is for Protobuf, and %T is no message", in.Class, pointer)
	}
	root := in.open(reflect.ValueOf(pointer))
	for _, r := range in.required {
		if blank(in.find(root, r.names), r.isTime) {
			return in.empty(r)
		}
	}
	if in.Prohibited.Empty() || !root.IsValid() || !in.shapeOf(root.Type()).searched {
		return nil
	}
	return in.search(root, make([]string, 0, 8), 0)
}

func (in *Inspector) empty(r requirement) error {
	if r.isTime {
		return format.Faultf(in.Class, r.path, "the contract's event time is missing or zero; set it to when the event happened")
	}
	return format.Faultf(in.Class, r.path, "the contract's idempotency field is missing or empty; set it, so that consumers can drop duplicates")
}

// maxDepth stops a value that holds itself. Serializers refuse one this deep by default.
var maxDepth = format.DefaultLimits.MaxDepth

func (in *Inspector) tooDeep() error {
	return format.Faultf(in.Class, "", "the value nests more than %d deep, too deep to test for prohibited names", maxDepth)
}

// vet tests the last of keys, which lead from the root. The error shows only the
// declared ones, since a map's key is data.
func (in *Inspector) vet(keys []string) error {
	key, holder := keys[len(keys)-1], ""
	if len(keys) > 1 {
		holder = keys[len(keys)-2]
	}
	term := in.Prohibited.Find(holder, key)
	if term == "" {
		return nil
	}
	var at string
	for _, k := range keys[:len(keys)-1] {
		if in.declared[join(at, k)] != nil {
			at = join(at, k)
		}
	}
	if f := in.declared[join(at, key)]; f != nil && in.Exempts(f.Label()) || in.Exempts(strings.Join(keys, ".")) || in.namesBranch(at, key) {
		return nil
	}
	return format.Faultf(in.Class, at, "it holds a key that matches the contract's prohibited %q; leave that out, or add its name to exempt", term)
}

// namesBranch reports whether key is a type's name, by which goavro's values mark a union's branch.
func (in *Inspector) namesBranch(at, key string) bool {
	if in.Type != registryclient.Avro {
		return false
	}
	if f := in.declared[at]; f != nil {
		return slices.Contains(strings.Fields(f.Type), key)
	}
	return slices.Contains(in.owners, key)
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
