package compat

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/magicbyte/magicbyte/internal/format"
	"github.com/magicbyte/magicbyte/protobuf/internal/schema"
)

// A Risk is a way in which some records of a writer, but not all, would be misread.
type Risk int

// The risks.
const (
	Narrowed Risk = iota // a number may not fit the reader's type
	NotText              // bytes may not be the UTF-8 that the reader's string needs
	Several              // a list may hold more than the reader's single value
	Absent               // a field that the reader requires may be unset
	Rivals               // several members of the reader's oneof may be set
)

// A Guard is a check that each record must pass.
type Guard struct {
	Risk           Risk
	Writer, Reader field // for Rivals, Reader is any member and Writer is nil
	Break          format.Break
}

// A Resolution is what becomes of one message's records when another reads them.
type Resolution struct {
	// Fatal are the reasons why no record can be read.
	Fatal []format.Break
	// Gaps are the reasons why some records cannot: the breaks of all the guards.
	Gaps []format.Break
	// Unnamed are the fields and enum values that the reader has no name for.
	// Protobuf keeps them, by number.
	Unnamed []format.Break
	// Shifted are differences that leave the bytes readable but may change what they mean.
	Shifted []format.Break

	guards map[pair][]Guard
	enums  map[[2]protoreflect.EnumDescriptor]bool
}

// Resolve compares two messages, and all that both hold.
func Resolve(writer, reader message) *Resolution {
	res := newResolution()
	res.message(writer, reader)
	return res
}

func newResolution() *Resolution {
	return &Resolution{guards: map[pair][]Guard{}, enums: map[[2]protoreflect.EnumDescriptor]bool{}}
}

// Guards returns the checks on the fields of one pair that [Resolve] met.
func (res *Resolution) Guards(writer, reader message) []Guard {
	return res.guards[pair{writer, reader}]
}

// Losses are the reasons not to label the writer's records with the reader's schema.
func (res *Resolution) Losses() []format.Break {
	return slices.Concat(res.Fatal, res.Gaps, res.Unnamed, res.Shifted)
}

// Hazards are the changes that the registry accepts, and that may still refuse
// records or change their meaning.
func Hazards(writer, reader *schema.File) []format.Break {
	res := newResolution()
	for _, w := range schema.Messages(writer.Desc) {
		if r := reader.Message(w.FullName()); r != nil {
			res.message(w, r)
		}
	}
	refused := map[string]bool{}
	for _, b := range Breaks(writer.Desc, reader.Desc) {
		refused[b.Path] = true
	}
	return slices.DeleteFunc(slices.Concat(res.Fatal, res.Gaps, res.Shifted), func(b format.Break) bool { return refused[b.Path] })
}

func (res *Resolution) message(w, r message) {
	if _, met := res.guards[pair{w, r}]; met || w == r {
		return
	}
	res.guards[pair{w, r}] = nil
	for wf := range schema.All(w.Fields()) {
		rf := r.Fields().ByNumber(wf.Number())
		if moved := r.Fields().ByName(wf.Name()); moved != nil && moved != rf {
			res.renumbered(rf != nil && w.Fields().ByName(rf.Name()) != nil, fieldBreak("FIELD_NUMBER_CHANGED", wf, moved,
				"the name has another number, and values follow the number", "keep each name with its number"))
		}
		if rf == nil {
			res.Unnamed = append(res.Unnamed, fieldBreak("FIELD_REMOVED", wf, nil, "the field would be dropped", "register a version that has it"))
		} else {
			res.field(wf, rf)
		}
	}
	for rf := range schema.All(r.Fields()) {
		if required(rf) && w.Fields().ByNumber(rf.Number()) == nil {
			res.Fatal = append(res.Fatal, fieldBreak("REQUIRED_FIELD_ADDED", nil, rf, "the writer lacks a required field", "make it optional"))
		}
	}
	for o := range schema.All(r.Oneofs()) {
		if plain, oneofs := origins(w, o); plain+oneofs > 1 {
			res.guard(pair{w, r}, Guard{Risk: Rivals, Reader: o.Fields().Get(0), Break: joinBreak("FIELDS_JOINED_IN_ONEOF", o)})
		}
	}
}

// renumbered notes a name that has another number in the reader. That may be a
// rename and a new field, unless its old number was taken by another of the
// writer's names: then one's values would be read as the other's.
func (res *Resolution) renumbered(taken bool, b format.Break) {
	if taken {
		res.Fatal = append(res.Fatal, b)
	} else {
		res.Shifted = append(res.Shifted, b)
	}
}

func (res *Resolution) guard(p pair, g Guard) {
	res.guards[p] = append(res.guards[p], g)
	res.Gaps = append(res.Gaps, g.Break)
}

func (res *Resolution) field(w, r field) {
	kind := typeChange(w, r)
	if kind == "" && family(w.Kind()) != family(r.Kind()) {
		kind = "FIELD_KIND_CHANGED" // between a group and a message
	}
	if kind != "" {
		res.Fatal = append(res.Fatal, typeBreak(kind, w, r))
		return
	}
	guard := func(risk Risk, kind, problem, mend string) {
		res.guard(pair{w.ContainingMessage(), r.ContainingMessage()}, Guard{risk, w, r, fieldBreak(kind, w, r, problem, mend)})
	}
	if !holds(r.Kind(), w.Kind()) {
		guard(Narrowed, "FIELD_RANGE_NARROWED", "the reader's type cannot hold every value of the writer's", "give both the same type")
	}
	if w.Kind() == protoreflect.BytesKind && r.Kind() == protoreflect.StringKind {
		guard(NotText, "FIELD_BYTES_TO_STRING", "bytes that are not UTF-8 cannot be read as a string", "give both the same type")
	}
	if w.IsList() && !r.IsList() {
		guard(Several, "FIELD_NO_LONGER_REPEATED", "a list cannot be read as one value", "make both repeated")
	}
	if required(r) && !required(w) {
		guard(Absent, "FIELD_NOW_REQUIRED", "the reader requires a field that the writer may leave out", "make it optional")
	}
	if (w.HasDefault() || r.HasDefault()) && w.Default().IsValid() && r.Default().IsValid() && defaultOf(w) != defaultOf(r) {
		b := fieldBreak("FIELD_DEFAULT_CHANGED", w, r, "the default differs, so an unset field changes its value", "keep the default")
		b.Writer, b.Reader = schema.Default(w), schema.Default(r)
		res.Shifted = append(res.Shifted, b)
	}
	switch {
	case w.Message() != nil:
		res.message(w.Message(), r.Message())
	case w.Enum() != nil && r.Enum() != nil:
		res.enum(w.Enum(), r.Enum())
	}
}

// defaultOf is equal for equal defaults of one family.
func defaultOf(f field) string {
	switch v := f.Default().Interface().(type) {
	case []byte:
		return string(v)
	case bool:
		if v {
			return "1"
		}
		return "0"
	}
	return f.Default().String()
}

func (res *Resolution) enum(w, r protoreflect.EnumDescriptor) {
	key := [2]protoreflect.EnumDescriptor{w, r}
	if res.enums[key] {
		return
	}
	res.enums[key] = true
	for v := range schema.All(w.Values()) {
		path := string(w.FullName().Append(v.Name()))
		heir := r.Values().ByNumber(v.Number())
		if moved := r.Values().ByName(v.Name()); moved != nil && moved.Number() != v.Number() {
			res.renumbered(heir != nil && w.Values().ByName(heir.Name()) != nil && w.Values().ByName(heir.Name()).Number() != v.Number(), format.Break{
				Path: path, Kind: "ENUM_CONST_NUMBER_CHANGED",
				Problem: "the enum value has another number, and records hold the number", Mend: "keep each name with its number",
			})
		} else if heir == nil {
			res.Unnamed = append(res.Unnamed, format.Break{
				Path: path, Kind: "ENUM_CONST_REMOVED", Problem: "the enum value would have no name", Mend: "register a version that has it",
			})
		}
	}
}

// An extent is the range of an integer type.
type extent struct {
	signed bool
	bits   int // of its greatest value
}

var extents = map[protoreflect.Kind]extent{
	protoreflect.BoolKind: {false, 1}, protoreflect.EnumKind: {true, 31},
	protoreflect.Int32Kind: {true, 31}, protoreflect.Sint32Kind: {true, 31}, protoreflect.Sfixed32Kind: {true, 31},
	protoreflect.Int64Kind: {true, 63}, protoreflect.Sint64Kind: {true, 63}, protoreflect.Sfixed64Kind: {true, 63},
	protoreflect.Uint32Kind: {false, 32}, protoreflect.Fixed32Kind: {false, 32},
	protoreflect.Uint64Kind: {false, 64}, protoreflect.Fixed64Kind: {false, 64},
}

// holds reports whether every value of one kind is a value of another of its family.
func holds(outer, inner protoreflect.Kind) bool {
	o, i := extents[outer], extents[inner]
	return o.bits >= i.bits && (o.signed || !i.signed)
}
